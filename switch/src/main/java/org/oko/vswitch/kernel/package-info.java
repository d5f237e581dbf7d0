/**
 * The kernel datapath: the flow tables and the filter programs, compiled to Linux eBPF and attached at TC or XDP. It
 * imports the datapath interface, {@code org.oko.bpf} and {@code org.oko.pipeline}, and needs no compiler at run time.
 */
package org.oko.vswitch.kernel;
