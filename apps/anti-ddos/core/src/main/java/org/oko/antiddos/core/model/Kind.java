package org.oko.antiddos.core.model;

import org.oko.antiddos.core.pattern.Family;
import org.oko.antiddos.core.pattern.Pattern;
import org.oko.antiddos.core.pattern.Term.Key;

/** What a flood is made of. The ordinal is the kind in {@code traffic.h}. */
public enum Kind {
    SYN, UDP, ACK, FRAGMENT, ICMP, OTHER, CONNECTION;

    public static Kind of(Pattern pattern) {
        if (pattern.has(Key.IDLE) || pattern.has(Key.FRAGMENT)) {
            return pattern.has(Key.IDLE) ? CONNECTION : FRAGMENT;
        }
        return switch (pattern.family().orElse(Family.OTHER)) {
            case TCP -> pattern.takesSyns() ? SYN : ACK;
            case UDP -> UDP;
            case ICMP -> ICMP;
            case OTHER -> OTHER;
        };
    }
}
