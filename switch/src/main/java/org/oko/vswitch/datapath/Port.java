package org.oko.vswitch.datapath;

/**
 * A port as the controller sees it.
 *
 * @param number from 1, in the order in which the ports were given
 * @param mac in the low 48 bits
 */
public record Port(int number, String name, long mac, boolean up) { }
