/**
 * Oko filter programs: objects, assembler, verifier, maps and virtual machine. This package is the whole API; the
 * ones below it implement it. It imports only the JDK and ASM.
 */
package org.oko.bpf;
