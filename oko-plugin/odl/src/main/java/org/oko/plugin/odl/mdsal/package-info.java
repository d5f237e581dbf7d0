/** For the binding codec of YANG Tools 14.0.17, and the datastore of controller 11.0.2. */
package org.oko.plugin.odl.mdsal;
