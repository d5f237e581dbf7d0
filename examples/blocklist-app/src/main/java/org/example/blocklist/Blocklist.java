package org.example.blocklist;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Set;
import org.oko.bpf.Target;
import org.oko.packet.IpAddress;
import org.oko.pipeline.Capabilities;
import org.oko.pipeline.MapEntry;
import org.oko.pipeline.ProgramInstance;
import org.oko.pipeline.Rule;
import org.oko.pipeline.StageSpec;

/** The app's config, and the stage that it stands for. It needs no controller. */
record Blocklist(List<IpAddress> source) {
    static final String INSTANCE = "blocklist";
    static final String MAP = "listed";

    /** What a constructor refuses never reaches the datastore, and RESTCONF shows the message. */
    Blocklist {
        if (Set.copyOf(source).size() < source.size()) {
            throw new IllegalArgumentException("an address is listed twice, in two spellings");
        }
    }

    StageSpec plan(Capabilities capabilities) {
        if (source.isEmpty()) {
            return StageSpec.EMPTY;
        }
        List<MapEntry> entries =
            source.stream().map(address -> new MapEntry(address.mappedBytes(), new byte[Long.BYTES])).toList();
        return new StageSpec(
            List.of(ProgramInstance.of(INSTANCE, program(capabilities.target())).withEntries(MAP, entries)),
            List.of(Rule.named("listed").program(INSTANCE).drop()));
    }

    /** The build has compiled {@code blocklist.c} for each target. */
    private static byte[] program(Target target) {
        try (InputStream in = Blocklist.class.getResourceAsStream("/bpf/blocklist." + target.label() + ".o")) {
            return in.readAllBytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
