package org.oko.p0f;

/** The {@code wsize} field. */
public record Window(Kind kind, int value) {
    public static final Window ANY = new Window(Kind.ANY, 0);
    /** Below this MSS no window counts as a multiple. */
    public static final int MIN_MSS = 100;

    /** The forms, with the values that each takes. */
    public enum Kind {
        ANY("*", 0, 0), EXACT("", 0, 65535), MODULO("%", 2, 65535), MSS("mss*", 1, 1000), MTU("mtu*", 1, 1000);

        final String prefix;
        final int lowest;
        final int highest;

        Kind(String prefix, int lowest, int highest) {
            this.prefix = prefix;
            this.lowest = lowest;
            this.highest = highest;
        }
    }

    public Window {
        if (value < kind.lowest || value > kind.highest) {
            throw new IllegalArgumentException("no window is " + kind.prefix + value);
        }
    }

    public static Window exact(int value) {
        return new Window(Kind.EXACT, value);
    }

    /**
     * The form in which p0f prints a window: a multiple of the first of its divisors that fits, or else the number.
     *
     * @param headers the length of the IP and TCP headers
     * @param timestamp whether the last timestamp option has a value other than 0
     */
    static Window describe(int window, int mss, int version, int headers, boolean timestamp) {
        if (window == 0 || mss < MIN_MSS) {
            return exact(window);
        }
        boolean six = version == 6;
        for (int unit : new int[] {mss, timestamp ? mss - 12 : 0, 1460, 1448, six ? 1440 : 0, six ? 1428 : 0}) {
            if (unit != 0 && window % unit == 0) {
                return new Window(Kind.MSS, window / unit);
            }
        }
        for (int unit : new int[] {mss + 40, mss + headers, six ? mss + 60 : 0, 1500}) {
            if (unit != 0 && window % unit == 0) {
                return new Window(Kind.MTU, window / unit);
            }
        }
        return exact(window);
    }

    public boolean matches(Fingerprint packet) {
        return switch (kind) {
            case ANY -> true;
            case EXACT -> packet.window() == value;
            case MODULO -> packet.window() % value == 0;
            case MSS, MTU -> equals(packet.windowForm());
        };
    }

    @Override
    public String toString() {
        return kind == Kind.ANY ? "*" : kind.prefix + value;
    }
}
