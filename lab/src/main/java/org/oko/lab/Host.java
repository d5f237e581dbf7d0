package org.oko.lab;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.oko.tools.run.Child;
import org.oko.vswitch.kernel.sys.Posix;

/**
 * One namespace of a lab. A host has one interface, {@code eth0}, cabled to the switch port with its number.
 *
 * @param number the switch port, from 1, and the last part of each address; 0 for the switch's own namespace
 */
public record Host(String name, String namespace, int number) {
    public String ipv4() {
        return "10.0.0." + number;
    }

    public String ipv6() {
        return "fd00::" + number;
    }

    public String mac() {
        return "02:00:00:00:00:%02x".formatted(number);
    }

    /** The other end of this host's cable, in the switch's namespace. */
    public String switchPort() {
        return "p" + number;
    }

    /** The command line that runs a command here. Only the network changes: files and /sys/fs/bpf stay the same. */
    public List<String> command(List<String> command) {
        var entered = new ArrayList<>(List.of("nsenter", "--net=/run/netns/" + namespace));
        entered.addAll(command);
        return entered;
    }

    /** Starts a process that ends with the lab at the latest. */
    public Child start(List<String> command) {
        return Child.start(command(command));
    }

    public Child start(String... command) {
        return start(List.of(command));
    }

    /** Runs a command for at most two minutes, whatever its exit status. */
    public Child.Result run(String... command) {
        return start(command).finish(Duration.ofMinutes(2));
    }

    /** Runs a command that must succeed, and returns its output. */
    public String check(String... command) {
        return Child.check(command(List.of(command)));
    }

    /** Does work here on another thread. The sockets that it makes stay here. */
    public <T> T inside(Callable<T> work) throws IOException {
        return Posix.inNamespace(Path.of("/run/netns", namespace), work);
    }

    /** Whether a TCP socket listens on the port. */
    public boolean listens(int port) {
        return !check("ss", "-Hltn", "sport", "=", Integer.toString(port)).isBlank();
    }
}
