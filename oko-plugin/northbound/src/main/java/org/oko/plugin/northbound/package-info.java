/**
 * All of the plugin that an operator touches: the {@code oko} YANG module and the {@code oko:} console commands.
 * Imports the plugin's API and the compiler's client, never the plugin's implementation.
 */
package org.oko.plugin.northbound;
