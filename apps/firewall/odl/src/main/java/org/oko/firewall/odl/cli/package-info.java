/** The firewall's console commands. Each calls an RPC through the app's service and prints the answer. */
package org.oko.firewall.odl.cli;
