package org.oko.vswitch.cli;

import java.util.Locale;
import org.oko.vswitch.state.TableLayout;
import picocli.CommandLine.ITypeConverter;

/** Reads a stage's name as people type it: {@code Anti_DDoS} is {@code anti-ddos}. */
final class StageName implements ITypeConverter<String> {
    @Override
    public String convert(String text) {
        String name = text.strip().toLowerCase(Locale.ROOT);
        String builtIn = name.replace('_', '-');
        return TableLayout.stageNamed(builtIn).isPresent() ? builtIn : name;
    }
}
