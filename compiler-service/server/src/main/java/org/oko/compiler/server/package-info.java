/** The compiler sidecar: HTTP and JSON around the compiler's core. It imports nothing of the controller. */
package org.oko.compiler.server;
