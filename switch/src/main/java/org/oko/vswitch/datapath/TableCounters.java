package org.oko.vswitch.datapath;

/** How many packets entered a table, and how many of them matched a rule. */
public record TableCounters(long lookups, long matches) { }
