package org.oko.firewall.core.stage;

import java.util.Locale;

/** What the rules say about a packet. Each class has its own instance of the tracker, over the zone's one table. */
public enum PacketClass {
    DENIED(false, false),
    OPENS(true, false),
    REPLIES(false, true),
    OPENS_OR_REPLIES(true, true);

    private final boolean mayOpen;
    private final boolean mayReply;

    PacketClass(boolean mayOpen, boolean mayReply) {
        this.mayOpen = mayOpen;
        this.mayReply = mayReply;
    }

    boolean mayOpen() {
        return mayOpen;
    }

    boolean mayReply() {
        return mayReply;
    }

    /** The name of the tracker's instance for this class in a zone. */
    public String instance(String zone) {
        return zone + "." + name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
