/** What the firewall costs: to install a policy, and for each packet. */
package org.oko.bench.firewall;
