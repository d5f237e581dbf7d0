/** Runs verified programs: an interpreter, and a compiler to JVM bytecode that gives the same results. */
package org.oko.bpf.vm;
