/** The speed of the compiler, and of the programs that it makes of signatures. */
package org.oko.bench.compile;
