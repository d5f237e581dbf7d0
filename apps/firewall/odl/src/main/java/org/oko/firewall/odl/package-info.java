/**
 * The firewall in the controller: it takes policies from the datastore to the switches that this node owns, and
 * answers RPCs. Imports the firewall's core, the host and the plugin's API.
 */
package org.oko.firewall.odl;
