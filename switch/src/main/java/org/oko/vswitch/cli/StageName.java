package org.oko.vswitch.cli;

import java.util.Locale;
import org.oko.pipeline.Stage;
import org.oko.vswitch.state.Overrides;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads the name of a stage that can be bypassed. */
final class StageName implements ITypeConverter<Stage> {
    static String of(Stage stage) {
        return stage.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    @Override
    public Stage convert(String text) {
        return Overrides.APP_STAGES.stream().filter(stage -> of(stage).equalsIgnoreCase(text.strip().replace('_', '-')))
            .findFirst().orElseThrow(() -> new TypeConversionException(
                "'" + text + "' is not anti-ddos, firewall, deployments or dapper"));
    }
}
