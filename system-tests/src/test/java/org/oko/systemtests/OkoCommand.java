package org.oko.systemtests;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import org.oko.tools.cli.Main;
import org.oko.tools.run.Child;

/** Runs an {@code oko} command in this process, with both of its outputs in one. */
public final class OkoCommand {
    private OkoCommand() {
    }

    public static Child.Result run(String... arguments) {
        StringWriter printed = new StringWriter();
        PrintWriter both = new PrintWriter(printed, true);
        return new Child.Result(Main.run(both, both, arguments), printed.toString());
    }

    public static String succeed(String... arguments) {
        Child.Result result = run(arguments);
        assertThat(result.status()).as(result.output()).isZero();
        return result.output();
    }
}
