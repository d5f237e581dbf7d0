/**
 * The reconciler's decisions: from what a switch holds and what is declared, to the messages that close the gap.
 * Nothing here talks to a switch or reads a clock. Imports {@code lib}, the plugin's API and the wire codecs.
 */
package org.oko.plugin.impl.reconcile;
