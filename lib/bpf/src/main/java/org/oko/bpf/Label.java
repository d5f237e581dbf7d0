package org.oko.bpf;

/** A place in the code that an {@link Assembler} is building. */
public final class Label {
    private int position = -1;

    Label() {
    }

    public boolean bound() {
        return position >= 0;
    }

    int position() {
        if (!bound()) {
            throw new IllegalStateException("a jump leads to a label that was never bound");
        }
        return position;
    }

    void bind(int at) {
        if (bound()) {
            throw new IllegalStateException("the label is already bound to instruction " + position);
        }
        position = at;
    }
}
