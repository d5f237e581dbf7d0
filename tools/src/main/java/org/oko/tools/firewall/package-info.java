/** The firewall's offline command. */
package org.oko.tools.firewall;
