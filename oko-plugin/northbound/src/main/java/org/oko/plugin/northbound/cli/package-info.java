/** The {@code oko:} commands of the Karaf console. They call what the RPCs call. */
package org.oko.plugin.northbound.cli;
