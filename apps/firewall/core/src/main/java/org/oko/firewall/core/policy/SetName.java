package org.oko.firewall.core.policy;

/** An address set, as a rule names it. */
public record SetName(Kind kind, String name) {
    /** Where the addresses come from. */
    public enum Kind {
        /** An {@code address-set} of the policy. */
        OWN,
        SHARED,
        /** A shared set in a rule that drops, where it comes without the addresses that no feed may block. */
        SHARED_TO_BLOCK
    }

    public boolean isShared() {
        return kind != Kind.OWN;
    }

    /** Whether this holds all of the other, whatever they contain. */
    boolean includes(SetName other) {
        return equals(other) || kind == Kind.SHARED && other.isShared() && name.equals(other.name);
    }

    @Override
    public String toString() {
        return (isShared() ? "shared set '" : "address-set '") + name + "'";
    }
}
