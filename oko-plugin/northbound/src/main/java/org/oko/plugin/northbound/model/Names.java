package org.oko.plugin.northbound.model;

import java.util.Comparator;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.oko.pipeline.Stage;

/** The YANG spelling of Java enumerations: {@code ANTI_DDOS} is {@code anti-ddos}. */
public final class Names {
    /** Orders the names of switches by their datapath ids. */
    public static final Comparator<String> SWITCH_ORDER =
        Comparator.comparingInt(String::length).thenComparing(Comparator.naturalOrder());

    private Names() {
    }

    public static String of(Enum<?> value) {
        return value.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    public static Stage stage(String name) {
        return Stream.of(Stage.values()).filter(stage -> of(stage).equalsIgnoreCase(name.strip())).findFirst()
            .orElseThrow(() -> new IllegalArgumentException("'" + name + "' is not a stage: the stages are "
                + Stream.of(Stage.values()).map(Names::of).collect(Collectors.joining(", "))));
    }
}
