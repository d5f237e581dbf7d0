/** The offline commands of the compiler: compile, verify, fingerprint and match. */
package org.oko.compiler.cli;
