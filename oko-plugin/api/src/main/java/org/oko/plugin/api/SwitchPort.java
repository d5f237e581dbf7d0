package org.oko.plugin.api;

/**
 * One port of a switch.
 *
 * @param up whether it has a link, and is not switched off
 */
public record SwitchPort(long number, String name, boolean up) {
}
