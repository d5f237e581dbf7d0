/** Debian 12's stock kernels in QEMU, under software emulation, with real NIC drivers cabled to a lab's hosts. */
package org.oko.lab.guest;
