package org.oko.dapper.core.diagnosis;

/** Quantities as people read them. */
public final class Units {
    private Units() {
    }

    public static String bytes(long bytes) {
        return scaled(bytes, "B", "kB", "MB", "GB", "TB");
    }

    public static String bitsPerSecond(long rate) {
        return scaled(rate, "bit/s", "kbit/s", "Mbit/s", "Gbit/s");
    }

    public static String micros(long micros) {
        return micros < 1_000_000 ? number(micros / 1e3) + " ms" : number(micros / 1e6) + " s";
    }

    private static String scaled(long amount, String... units) {
        double value = amount;
        int unit = 0;
        while (value >= 999.5 && unit < units.length - 1) {
            value /= 1000;
            unit++;
        }
        return number(value) + " " + units[unit];
    }

    /** Two digits at least, and no more decimals than that takes. */
    static String number(double value) {
        long factor = value >= 10 ? 1 : value >= 1 ? 10 : 100;
        long scaled = Math.round(value * factor);
        return scaled % factor == 0 ? Long.toString(scaled / factor) : Double.toString((double) scaled / factor);
    }
}
