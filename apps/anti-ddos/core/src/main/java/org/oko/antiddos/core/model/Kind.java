package org.oko.antiddos.core.model;

/** What a flood is made of. The ordinal is the kind in {@code traffic.h}. */
public enum Kind {
    SYN, UDP, ACK, FRAGMENT
}
