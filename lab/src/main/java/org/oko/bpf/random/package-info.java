/** Seeded random programs, for checking one way of running programs against another. */
package org.oko.bpf.random;
