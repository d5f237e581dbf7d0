/** What the tracker's maps hold, as Java values: connections, counters, alarms and denials. No ODL. */
package org.oko.firewall.core.state;
