package org.oko.tenants.model;

/** Which of a tenant's packets a program or a rule is for. */
public enum Direction {
    INBOUND, OUTBOUND, BOTH, NONE;

    public boolean inbound() {
        return this == INBOUND || this == BOTH;
    }

    public boolean outbound() {
        return this == OUTBOUND || this == BOTH;
    }
}
