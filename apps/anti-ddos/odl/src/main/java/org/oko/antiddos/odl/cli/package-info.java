/** The Karaf console commands, in the scope {@code ddos}. */
package org.oko.antiddos.odl.cli;
