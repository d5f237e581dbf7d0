/**
 * The compiler: C and p0f signatures to verified BPF objects. It imports only the plain libraries, so the build, the
 * offline commands and the sidecar all run this code.
 */
package org.oko.compiler.core;
