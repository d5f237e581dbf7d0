package org.oko.bpf.verify;

/** What a register holds. */
public enum Kind {
    /** Never set, or set to different kinds of thing on different paths. It may be copied, and nothing else. */
    UNUSABLE("an unset value"),
    SCALAR("a number"),
    MAP("a map"),
    PACKET("a pointer into the packet"),
    STACK("a pointer into the stack"),
    VALUE("a pointer into a map value"),
    DATA("a pointer to a constant"),
    SCRATCH("a pointer into scratch memory");

    private final String description;

    Kind(String description) {
        this.description = description;
    }

    /** Whether it is the address of memory. */
    public boolean isPointer() {
        return ordinal() >= PACKET.ordinal();
    }

    String description() {
        return description;
    }
}
