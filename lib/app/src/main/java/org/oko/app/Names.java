package org.oko.app;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Enum constants as users read and write them: {@code awaiting-approval}. */
public final class Names {
    /** Orders the names of switches by their datapath ids. */
    public static final Comparator<String> SWITCH_ORDER =
        Comparator.comparingInt(String::length).thenComparing(Comparator.naturalOrder());

    private Names() {
    }

    /** The datastore keeps no order in a list, so records sort theirs by name to compare equal. */
    public static <T> List<T> sorted(List<T> list, Function<T, String> name) {
        return list.stream().sorted(Comparator.comparing(name)).toList();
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
