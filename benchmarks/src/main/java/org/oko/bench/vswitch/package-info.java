/** {@code oko bench switch}, and the packet generator that the datapath benchmarks share. */
package org.oko.bench.vswitch;
