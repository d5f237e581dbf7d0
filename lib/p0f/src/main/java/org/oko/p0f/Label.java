package org.oko.p0f;

/**
 * What the database calls the sender of a signature.
 *
 * @param generic a catch-all for a family, used only when no specific entry matches
 * @param family {@code unix}, {@code win} or {@code other}; {@code !} for a tool
 */
public record Label(boolean generic, String family, String name, String flavour) {
    /** A program that builds its own packets, such as a scanner, rather than an operating system. */
    public boolean isTool() {
        return family.equals("!");
    }

    /** As p0f prints it, such as {@code Linux 3.11 and newer}. */
    @Override
    public String toString() {
        return flavour.isEmpty() ? name : name + " " + flavour;
    }
}
