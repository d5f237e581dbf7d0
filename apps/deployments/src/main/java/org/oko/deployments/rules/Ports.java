package org.oko.deployments.rules;

import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.oko.pipeline.Action;

/** Reads ports as OpenDaylight writes them: {@code 2}, {@code openflow:1:2} or a reserved name. */
final class Ports {
    private static final Pattern NUMBERED = Pattern.compile("(?:OPENFLOW:\\d+:)?([1-9]\\d{0,8})");
    private static final Map<String, Integer> RESERVED = Map.of("INPORT", Action.Output.IN_PORT,
        "IN_PORT", Action.Output.IN_PORT, "NORMAL", Action.Output.NORMAL, "FLOOD", Action.Output.FLOOD,
        "ALL", Action.Output.ALL);

    private Ports() {
    }

    static int number(String text) {
        Matcher numbered = NUMBERED.matcher(clean(text));
        if (!numbered.matches()) {
            throw new IllegalArgumentException("'" + text + "' is not a port: expected a number from 1");
        }
        return Integer.parseInt(numbered.group(1));
    }

    static Action output(String text, int maxLength) {
        if (clean(text).equals("CONTROLLER")) {
            return new Action.Controller(maxLength);
        }
        Integer reserved = RESERVED.get(clean(text));
        return new Action.Output(reserved == null ? number(text) : reserved);
    }

    private static String clean(String text) {
        return text.strip().toUpperCase(Locale.ROOT);
    }
}
