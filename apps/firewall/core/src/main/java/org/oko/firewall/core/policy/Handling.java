package org.oko.firewall.core.policy;

import java.util.Locale;

/** What a rule does with a packet that it decides about. */
public record Handling(Forwarding forwarding, boolean untracked, boolean logged, Limit limit, Limit perSource) {
    /** The names are those of RFC 8519. */
    public enum Forwarding {
        DROP, ACCEPT, REJECT;

        /** An absent member drops. */
        static Forwarding read(JsonFields fields, String member) {
            return valueOf(fields.choice(member, "drop", "accept", "reject").toUpperCase(Locale.ROOT));
        }

        public String label() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public static Handling plain(Forwarding forwarding) {
        return new Handling(forwarding, false, false, Limit.NONE, Limit.NONE);
    }

    static Handling read(JsonFields actions) {
        actions.required("forwarding");
        Handling handling = new Handling(Forwarding.read(actions, "forwarding"), actions.flag("untracked"),
            actions.choice("logging", "log-none", "log-syslog").equals("log-syslog"),
            Limit.read(actions.object("limit")), Limit.read(actions.object("limit-per-source")));
        actions.finish();
        if (!handling.accepts() && (handling.untracked || handling.isLimited())) {
            throw actions.refuse("only a rule that accepts can be untracked or have limits");
        }
        if (handling.untracked && handling.limitsConnections()) {
            throw actions.refuse("an untracked rule has no connections to limit");
        }
        return handling;
    }

    public boolean accepts() {
        return forwarding == Forwarding.ACCEPT;
    }

    public boolean rejects() {
        return forwarding == Forwarding.REJECT;
    }

    /** Whether its packets get connections, and so answers. */
    public boolean opens() {
        return accepts() && !untracked;
    }

    public boolean limitsRate() {
        return limit.rate() > 0 || perSource.rate() > 0;
    }

    public boolean limitsConnections() {
        return limit.connections() > 0 || perSource.connections() > 0;
    }

    public boolean isLimited() {
        return limitsRate() || limitsConnections();
    }

    /** Whether the switch keeps counts for the rule. */
    public boolean isMetered() {
        return logged || isLimited();
    }
}
