package org.oko.antiddos.odl.cli;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.apache.karaf.shell.api.action.Argument;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.lifecycle.Service;

/** {@code ddos:capture}. */
@Service
@Command(scope = "ddos", name = "capture", description = "Save an attack's samples as a pcap file.")
public final class CaptureCommand extends DdosCommand {
    @Argument(index = 0, name = "attack", required = true, description = "The attack's id.")
    String attack;
    @Argument(index = 1, name = "file", required = true, description = "A new file on the controller's host.")
    String file;

    @Override
    void run() throws IOException {
        Path path = Path.of(file).toAbsolutePath();
        try {
            Files.write(path, await(antiDdos.capture(attack)), StandardOpenOption.CREATE_NEW);
        } catch (FileAlreadyExistsException e) {
            throw new IOException(path + " exists already", e);
        }
        audit.record("saved the samples of " + attack + " to " + path);
        System.out.println("Wrote " + path + ".");
    }
}
