/** The controller's client of the compiler sidecar. It imports lib/bpf, and never the compiler itself. */
package org.oko.compiler.client;
