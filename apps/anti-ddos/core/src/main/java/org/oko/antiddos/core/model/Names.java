package org.oko.antiddos.core.model;

import java.util.Arrays;
import java.util.Locale;
import java.util.stream.Collectors;

/** Enum constants as users read and write them: {@code awaiting-approval}. */
public final class Names {
    private Names() {
    }

    public static String of(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    public static <E extends Enum<E>> E parse(Class<E> type, String text) {
        E[] all = type.getEnumConstants();
        return Arrays.stream(all).filter(constant -> of(constant).equalsIgnoreCase(text.strip())).findFirst()
            .orElseThrow(() -> new IllegalArgumentException("'" + text + "' is not one of "
                + Arrays.stream(all).map(Names::of).collect(Collectors.joining(", "))));
    }
}
