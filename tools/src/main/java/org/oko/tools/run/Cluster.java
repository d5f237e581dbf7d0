package org.oko.tools.run;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Three controller nodes on loopback addresses of this machine, with one set of credentials. */
public record Cluster(List<Controller> nodes) implements AutoCloseable {
    /** Boots a cluster with empty state that ends with this process. Each node uses all three sidecars. */
    public static Cluster start(String... features) {
        String first = Settings.on(Installation.defaultAddress()).localAddress();
        String network = first.substring(0, first.lastIndexOf('.') + 1);
        List<String> members = IntStream.of(11, 12, 13).mapToObj(host -> network + host).toList();
        var nodes = new ArrayList<Controller>();
        for (String member : members) {
            List<String> others = members.stream().filter(other -> !other.equals(member))
                .map(other -> Settings.on(other).compilerUrl()).toList();
            Controller node = Controller.temporary(new Settings(member, List.of(features), members, others, ""));
            if (!nodes.isEmpty()) {
                copy(nodes.getFirst().secrets().folder(), node.secrets().folder());
            }
            nodes.add(node.launch());
        }
        nodes.forEach(Controller::awaitReady);
        return new Cluster(List.copyOf(nodes));
    }

    /** What a switch connects to: every node. */
    public List<InetSocketAddress> okoPorts() {
        return nodes.stream().map(Controller::okoPort).toList();
    }

    @Override
    public void close() {
        nodes.forEach(Controller::close);
    }

    private static void copy(Path from, Path to) {
        try {
            Folders.createPrivate(to);
            for (Path file : Folders.files(from)) {
                Files.copy(file, to.resolve(from.relativize(file)));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
