/** The firewall's offline command, and a policy of any size to try it with. */
package org.oko.tools.firewall;
