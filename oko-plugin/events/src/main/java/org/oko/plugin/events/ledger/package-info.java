/** Turns what the nodes find into one history of alarms. No threads, and time is passed in. */
package org.oko.plugin.events.ledger;
