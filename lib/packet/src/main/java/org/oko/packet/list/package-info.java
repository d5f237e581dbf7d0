/** Reads lists of addresses as they are published. Plain Java, on top of {@code org.oko.packet}. */
package org.oko.packet.list;
