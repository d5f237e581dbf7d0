package org.oko.pipeline;

/** Bits of the metadata that mean the same in every stage. Programs read them; a rule that matches one clears it. */
public final class Marks {
    /**
     * A later stage will answer this packet and never forward it. The firewall judges it, but neither tracks nor
     * meters it, so a flood of such packets costs no state.
     */
    public static final long CHALLENGE = 1L << 27;

    private Marks() {
    }
}
