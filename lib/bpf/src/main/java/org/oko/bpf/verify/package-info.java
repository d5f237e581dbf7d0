/**
 * Our verifier: abstract interpretation over intervals, known bits and linear inequalities. Paths are merged where
 * they meet and loops are followed round by round, so the work grows with the length of a run, not the number of paths.
 */
package org.oko.bpf.verify;
