/** For the answers of RESTCONF in netconf 9.0.1. */
package org.oko.plugin.odl.restconf;
