/** Linux network interfaces as ports of the {@code jvm} datapath, through packet sockets. For 64-bit Linux only. */
package org.oko.vswitch.linux;
