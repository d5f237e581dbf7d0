/** Asks Linux about interfaces, and changes them: netlink and ethtool. It imports only {@code kernel.sys}. */
package org.oko.vswitch.netlink;
