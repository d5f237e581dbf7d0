package org.oko.vswitch.state;

import org.oko.packet.PrefixTable;

/**
 * New contents for a prefix map.
 *
 * @param bytes as they came: of the contents, or of their difference from those that the map has
 */
public record PrefixChange(SwitchMap map, PrefixTable contents, boolean isDifference, byte[] bytes) {
}
