package org.oko.systemtests.vswitch;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Arrays;
import java.util.stream.Stream;
import org.oko.tools.cli.Main;

/** One run of {@code oko switch} in this process, with all that it printed. */
record Oko(int status, String output) {
    static Oko run(Object... arguments) {
        StringWriter printed = new StringWriter();
        PrintWriter writer = new PrintWriter(printed);
        int status = Main.run(writer, writer,
            Stream.concat(Stream.of("switch"), Arrays.stream(arguments).map(Object::toString)).toArray(String[]::new));
        return new Oko(status, printed.toString());
    }
}
