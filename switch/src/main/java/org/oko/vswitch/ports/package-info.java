/**
 * Keeps a datapath on the Linux interfaces that it is meant to have, as those come, go and change. It imports
 * {@code netlink}, {@code store} and {@code kernel.sys}, and knows no datapath.
 */
package org.oko.vswitch.ports;
