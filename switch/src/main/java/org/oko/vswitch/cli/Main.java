package org.oko.vswitch.cli;

import org.oko.cli.Commands;

/** {@code oko-switch}: the switch on a machine that has nothing else of Oko. */
public final class Main {
    private Main() {
    }

    public static void main(String[] args) {
        System.exit(Commands.run("oko-switch", SwitchCommand.class, Commands.standardOutput(), Commands.standardError(),
            args));
    }
}
