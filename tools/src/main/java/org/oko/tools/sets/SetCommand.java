package org.oko.tools.sets;

import picocli.CommandLine.Command;

@Command(description = "Read lists of addresses, and upload them to the named sets.",
    subcommands = {CheckCommand.class, UploadCommand.class})
public final class SetCommand {
}
