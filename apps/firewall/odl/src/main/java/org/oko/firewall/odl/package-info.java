/**
 * The firewall in the controller: it takes policies from the datastore to the switches that this node owns, and
 * answers RPCs. Imports the firewall's core, the plugin's API and MD-SAL.
 */
package org.oko.firewall.odl;
