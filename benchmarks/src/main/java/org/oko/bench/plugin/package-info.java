/** The plugin beside OpenDaylight's forwarding rules manager, and beside a bare OpenFlow client. */
package org.oko.bench.plugin;
