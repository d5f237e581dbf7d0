/** The kernel datapath with the apps' real pipeline and sets, beside nftables, the Linux bridge and Open vSwitch. */
package org.oko.bench.kernel;
