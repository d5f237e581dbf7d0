/** Input of any size to try the firewall with. */
package org.oko.lab.firewall;
