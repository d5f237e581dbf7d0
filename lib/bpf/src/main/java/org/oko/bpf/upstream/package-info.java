/**
 * The upstream Oko switch as a target: a model of its loader, verifier and code generator, faults included, and the
 * rewriting that gets an ordinary program past them.
 */
package org.oko.bpf.upstream;
