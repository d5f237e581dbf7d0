package org.oko.app.stage;

import org.oko.packet.PrefixSet;

/** A named set with what it holds. */
public record SetMembers(SetUse use, PrefixSet prefixes) {
}
