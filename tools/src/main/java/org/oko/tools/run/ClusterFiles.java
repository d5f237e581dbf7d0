package org.oko.tools.run;

import com.fasterxml.jackson.databind.node.TextNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The files in a node's Karaf folder that say who the members are and how they talk. */
record ClusterFiles(Path base) {
    private static final String TRANSPORT = "tls-tcp";

    /**
     * Whether the node last ran with {@code --tls} in a cluster whose own port is plain, as one of release 1.0 is.
     * Members must all speak alike, so it stays that way until they are restarted together.
     */
    boolean awaitsEncryption(Settings last) {
        try {
            return !last.tls().isEmpty() && !last.members().isEmpty() && Files.exists(pekko())
                && !Files.readString(pekko()).contains(TRANSPORT);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Makes the next start one of a new member, which encrypts. */
    void forget() throws IOException {
        Files.deleteIfExists(pekko());
    }

    void write(Settings settings, Settings last) throws IOException {
        boolean alone = settings.members().isEmpty();
        String tls = settings.tls().isEmpty() || !alone && awaitsEncryption(last) ? "" : """
            odl-cluster-data {
              pekko.remote.artery { transport = %s, ssl.ssl-engine-provider = org.oko.plugin.impl.tls.MemberTls }
              oko.tls-folder = %s
            }
            """.formatted(TRANSPORT, TextNode.valueOf(settings.tls()));
        String self = alone ? settings.localAddress() : settings.address();
        List<String> members = alone ? List.of(self) : settings.members();
        String seeds = members.stream().map(member -> "\"pekko://opendaylight-cluster-data@" + member + ":2550\"")
            .collect(Collectors.joining(", "));
        Files.createDirectories(base.resolve("configuration/initial"));
        Files.writeString(pekko(), """
            odl-cluster-data.pekko {
              remote.artery.canonical { hostname = "%s", port = 2550 }
              cluster { seed-nodes = [%s], roles = ["member-%d"] }
              # With Pekko's own timers a takeover takes 22 s. A short margin is safe: a switch obeys one master.
              cluster {
                split-brain-resolver { stable-after = 5s, down-all-when-unstable = 30s }
                down-removal-margin = 1s, leader-actions-interval = 250ms, gossip-interval = 250ms
              }
              persistence.snapshot-store.local { use-lz4-compression = false, lz4-blocksize = 256KB }
            }
            """.formatted(self, seeds, members.indexOf(self) + 1) + tls);
        String replicas = IntStream.rangeClosed(1, members.size()).mapToObj(number -> "\"member-" + number + "\"")
            .collect(Collectors.joining(", "));
        var shards = new StringBuilder("module-shards = [\n");
        for (String shard : List.of("default", "topology", "inventory")) {
            shards.append("  { name = \"%1$s\", shards = [{ name = \"%1$s\", replicas = [%2$s] }] }\n"
                .formatted(shard, replicas));
        }
        Files.writeString(base.resolve("configuration/initial/module-shards.conf"), shards.append("]\n"));
    }

    private Path pekko() {
        return base.resolve("configuration/initial/pekko.conf");
    }
}
