package org.oko.p0f;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads one signature. Characters are folded one for one, so a column is that of the text as given. */
final class SignatureParser {
    static final int MAX_LENGTH = 2000;

    /** Ends what precedes a signature in p0f.fp, in p0f's output and in its log. */
    private static final Pattern PREFIX = Pattern.compile("sig *=");
    private static final String QUOTES = "\"'`\u2018\u2019\u201c\u201d\u201e\u00ab\u00bb";
    private static final String INVISIBLE = "\ufeff\u200b\u200e\u200f\u2060";
    private static final String DASHES = "\u2010\u2011\u2012\u2013\u2014\u2212";

    private final String original;
    private final String text;
    private String field = "ver";
    private int at;
    private int observedTtl;

    SignatureParser(String original) {
        if (original.length() > MAX_LENGTH) {
            throw new SignatureException(field, MAX_LENGTH + 1, "expected at most " + MAX_LENGTH + " characters");
        }
        this.original = original;
        char[] folded = original.toCharArray();
        for (int i = 0; i < folded.length; i++) {
            folded[i] = fold(folded[i]);
        }
        text = new String(folded);
    }

    private static char fold(char c) {
        if (Character.isWhitespace(c) || Character.isSpaceChar(c) || QUOTES.indexOf(c) >= 0
                || INVISIBLE.indexOf(c) >= 0) {
            return ' ';
        }
        boolean fullWidth = c >= '\uff01' && c <= '\uff5e';
        return DASHES.indexOf(c) >= 0 ? '-' : Character.toLowerCase(fullWidth ? (char) (c - 0xfee0) : c);
    }

    Signature parse() {
        Matcher prefix = PREFIX.matcher(text);
        at = prefix.find() ? prefix.end() : 0;
        int version = take("4") ? 4 : take("6") ? 6 : any("4, 6 or *");
        next(":", "ittl");
        Ttl ttl = ttl();
        next(":", "olen");
        int ipOptions = number(0, 255, "");
        next(":", "mss");
        int mss = take("*") ? Signature.ANY : number(0, 65535, "* or ");
        next(":", "wsize");
        Window window = window();
        next(",", "scale");
        int scale = take("*") ? Signature.ANY : number(0, 255, "* or ");
        next(":", "olayout");
        OptionLayout layout = layout();
        next(":", "quirks");
        Set<Quirk> quirks = quirks(version);
        next(":", "pclass");
        int payload = take("0") ? 0 : take("+") ? 1 : any("0, + or *");
        if (!sees(";") && at < text.length()) {
            throw expected("the end of the signature");
        }
        return new Signature(version, ttl, ipOptions, mss, window, scale, layout, quirks, payload);
    }

    /** The number in front of any {@code +} in the TTL field, once parsed. */
    int observedTtl() {
        return observedTtl;
    }

    private Ttl ttl() {
        skipSpaces();
        int start = at;
        observedTtl = number(0, 255, "");
        int value = observedTtl;
        Ttl.Kind kind = Ttl.Kind.INITIAL;
        if (take("-")) {
            kind = Ttl.Kind.AT_MOST;
        } else if (take("+")) {
            if (take("?")) {
                kind = Ttl.Kind.OBSERVED;
            } else {
                value += number(0, 255 - value, "? or a distance, ");
            }
        }
        if (value == 0) {
            at = start;
            throw expected("a TTL from 1 to 255");
        }
        return new Ttl(kind, value);
    }

    private Window window() {
        if (take("*")) {
            return Window.ANY;
        }
        Window.Kind kind = take("%") ? Window.Kind.MODULO : take("mss") ? Window.Kind.MSS
            : take("mtu") ? Window.Kind.MTU : Window.Kind.EXACT;
        if (kind == Window.Kind.MSS || kind == Window.Kind.MTU) {
            any("'*' and a multiplier");
        }
        String others = kind == Window.Kind.EXACT ? "*, %N, mss*N, mtu*N or " : "";
        return new Window(kind, number(kind.lowest, kind.highest, others));
    }

    private OptionLayout layout() {
        List<Integer> kinds = new ArrayList<>();
        if (sees(":")) {
            return new OptionLayout(kinds, 0);
        }
        do {
            if (kinds.size() == OptionLayout.MAX_OPTIONS) {
                throw expected("at most " + OptionLayout.MAX_OPTIONS + " options");
            }
            if (take("eol")) {
                if (!take("+")) {
                    throw expected("'+' and the number of padding bytes");
                }
                kinds.add(OptionLayout.EOL);
                return lastOption(kinds, number(0, 255, ""));
            }
            kinds.add(option());
            if (kinds.getLast() == OptionLayout.EOL) {
                return lastOption(kinds, 0);
            }
        } while (take(",") && !sees(":"));
        return new OptionLayout(kinds, 0);
    }

    private OptionLayout lastOption(List<Integer> kinds, int padding) {
        if (!sees(":")) {
            throw expected("':', because eol is the last option");
        }
        return new OptionLayout(kinds, padding);
    }

    private int option() {
        for (var name : OptionLayout.NAMES.entrySet()) {
            if (take(name.getValue())) {
                return name.getKey();
            }
        }
        if (take("?")) {
            return number(0, 255, "an option kind, ");
        }
        throw expected("one of mss, ws, sok, sack, ts, nop, eol+N, ?N");
    }

    private Set<Quirk> quirks(int version) {
        Set<Quirk> quirks = EnumSet.noneOf(Quirk.class);
        while (!sees(":")) {
            quirks.add(quirk(version));
            if (!take(",")) {
                break;
            }
        }
        return quirks;
    }

    private Quirk quirk(int version) {
        for (Quirk quirk : Quirk.values()) {
            if (sees(quirk.token())) {
                if (!quirk.occursIn(version)) {
                    throw expected("a quirk that IPv" + version + " can have");
                }
                take(quirk.token());
                return quirk;
            }
        }
        throw expected("one of " + Quirk.format(EnumSet.allOf(Quirk.class)).replace(",", ", "));
    }

    private int number(int lowest, int highest, String alternatives) {
        skipSpaces();
        int end = at;
        int value = 0;
        while (end < text.length() && text.charAt(end) >= '0' && text.charAt(end) <= '9') {
            value = Math.min(value * 10 + text.charAt(end++) - '0', 1_000_000);
        }
        if (end == at || value < lowest || value > highest) {
            throw expected(alternatives + "a number from " + lowest + " to " + highest);
        }
        at = end;
        return value;
    }

    private int any(String expectation) {
        if (!take("*")) {
            throw expected(expectation);
        }
        return Signature.ANY;
    }

    private void next(String separator, String nextField) {
        if (!take(separator)) {
            throw expected("'" + separator + "' and then " + nextField);
        }
        field = nextField;
    }

    private boolean sees(String token) {
        skipSpaces();
        return text.startsWith(token, at);
    }

    private boolean take(String token) {
        boolean present = sees(token);
        at += present ? token.length() : 0;
        return present;
    }

    private void skipSpaces() {
        while (at < text.length() && text.charAt(at) == ' ') {
            at++;
        }
    }

    private SignatureException expected(String what) {
        skipSpaces();
        int end = Math.min(at + 1, text.length());
        while (end < text.length() && end < at + 20 && ":, ".indexOf(text.charAt(end)) < 0) {
            end++;
        }
        String found = at == end ? "the end" : "'" + original.substring(at, end).replaceAll("\\p{C}", "?") + "'";
        return new SignatureException(field, at + 1, "expected " + what + ", found " + found);
    }
}
