/** {@code oko user}: a client of the RPCs of the module {@code oko-users}. */
package org.oko.tools.users;
