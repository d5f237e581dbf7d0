/** Reads and writes ELF objects and their type and line information (BTF). All input is untrusted. */
package org.oko.bpf.elf;
