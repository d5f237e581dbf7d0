/** Linux eBPF as such: the bpf(2) system call, and code for the kernel's loader. It knows nothing of switching. */
package org.oko.vswitch.kernel.sys;
