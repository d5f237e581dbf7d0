/** The conformance suite, which drives each kind of switch over the wire, and tests of {@code oko switch} itself. */
package org.oko.systemtests.vswitch;
