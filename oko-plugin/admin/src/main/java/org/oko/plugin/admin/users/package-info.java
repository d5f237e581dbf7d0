/** The users of the config datastore, with their passwords and tokens. It knows nothing of HTTP. */
package org.oko.plugin.admin.users;
