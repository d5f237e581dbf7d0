package org.oko.dapper.core.program;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.oko.bpf.BpfObject;
import org.oko.bpf.Layout;
import org.oko.bpf.Target;
import org.oko.pipeline.Capabilities;
import org.oko.pipeline.MapEntry;
import org.oko.pipeline.Match;
import org.oko.pipeline.ProgramInstance;
import org.oko.pipeline.Rule;
import org.oko.pipeline.Stage;
import org.oko.pipeline.StageDefinition;
import org.oko.pipeline.StageSpec;

/** The controller's half of {@code knocks.h}: two small stages around the firewall, which find the SYNs it denies. */
public final class Knocks {
    public static final StageDefinition ARRIVED = definition("syn-arrived", Stage.FIREWALL.order() - 1);
    /** Stages of one place go by their names, so nothing stands between the firewall and this. */
    public static final StageDefinition PASSED = definition("syn-passed", Stage.FIREWALL.order());
    public static final String INSTANCE = "knocks";
    public static final String MAP = "knocks";

    private static final BpfObject NOTING = DapperProgram.load("syn_arrived", Target.EXTENDED);
    private static final BpfObject STRIKING = DapperProgram.load("syn_passed", Target.EXTENDED);
    private static final Layout KNOCK = NOTING.map(MAP).value();

    private Knocks() {
    }

    /** If only one of the two were skipped, what passes would look denied. */
    private static StageDefinition definition(String name, int order) {
        return StageDefinition.of(name, order, Stage.DAPPER.id().name())
            .seeing(Match.ANY.ipv4().syn(), Match.ANY.ipv6().syn()).neverSkipped();
    }

    public static boolean runOn(Capabilities device) {
        return device.has(Capabilities.Feature.STAGES) && device.has(Capabilities.Feature.ANSWERS);
    }

    public static StageSpec arrived() {
        return stage(NOTING);
    }

    public static StageSpec passed() {
        return stage(STRIKING);
    }

    private static StageSpec stage(BpfObject program) {
        return new StageSpec(List.of(new ProgramInstance(INSTANCE, program.elf(), Map.of(),
            Map.of(MAP, ProgramInstance.ACROSS_STAGES + MAP))), Stream.of(Match.ANY.ipv4(), Match.ANY.ipv6())
                .map(ip -> Rule.named("watch-syn").match(ip.syn()).program(INSTANCE).pass()).toList());
    }

    /** The record that the main program would have made of a denied connection. */
    public static byte[] toRecord(MapEntry knock) {
        byte[] record = new byte[Snapshot.COUNTERS_SIZE];
        System.arraycopy(knock.key(), 0, record, Snapshot.KEY_OFFSET, knock.key().length);
        boolean fromB = get(knock, "from_b") != 0;
        long first = get(knock, "first_seen_ns");
        long last = get(knock, "last_seen_ns");
        Map.of(Stat.FIRST_SEEN_NS, first, Stat.LAST_SEEN_NS, last, Stat.CONNECTING, (last - first) >> 10,
            Stat.FIRST, get(knock, "sequence"), Stat.RETRANSMISSIONS, get(knock, "repeats"), Stat.CLIENT, 1L,
            Stat.SYN, 1L, Stat.CLOSED, 1L, Stat.REFUSED, (long) Snapshot.DENIED)
            .forEach((stat, value) -> stat.field(fromB).set(record, value));
        return record;
    }

    private static long get(MapEntry knock, String field) {
        return KNOCK.field(field).get(knock.value());
    }
}
