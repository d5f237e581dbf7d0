package org.oko.vswitch.state;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.oko.bpf.MapType;
import org.oko.pipeline.Match;
import org.oko.vswitch.datapath.Pipeline;
import org.oko.vswitch.datapath.StageRules;
import org.oko.vswitch.flow.Flow;
import org.oko.vswitch.flow.Instructions;

/**
 * Tells a stage's programs when packets stop skipping it, since their state has missed those packets. The switch does
 * it, and not the controller, because a bypass may begin and end while that is down.
 */
final class Skips {
    private static final String MAP = "oko_skips";
    /** A rule above this that passes packets on from a stage's first table is a bypass or an exemption. */
    private static final int OWN_PRIORITIES = 0x7fff;

    private record Skip(String stage, Match match) { }

    private Set<Skip> inForce = Set.of();

    /** To be called before the datapath gets the pipeline, so that the first packet finds the count. */
    void announceEnds(Pipeline next, Programs programs) {
        Set<Skip> staying = skipsOf(next);
        Set<String> resumed = inForce.stream().filter(skip -> !staying.contains(skip)).map(Skip::stage)
            .collect(Collectors.toSet());
        Set<Integer> told = next.stages().stream().filter(stage -> resumed.contains(stage.header().name()))
            .flatMap(stage -> stage.tables().values().stream()).flatMap(List::stream).map(Flow::program)
            .collect(Collectors.toSet());
        programs.all().stream().filter(program -> told.contains(program.id()))
            .flatMap(program -> program.maps().stream()).distinct().filter(Skips::isCounter).forEach(Skips::count);
    }

    void settle(Pipeline committed) {
        inForce = skipsOf(committed);
    }

    private static Set<Skip> skipsOf(Pipeline pipeline) {
        Set<Skip> skips = new HashSet<>();
        for (StageRules stage : pipeline.stages()) {
            if (stage.skipped()) {
                skips.add(new Skip(stage.header().name(), Match.ANY));
            }
            stage.tables().getOrDefault(0, List.of()).stream()
                .filter(flow -> flow.priority() > OWN_PRIORITIES
                    && flow.instructions().nextTable() == Instructions.PASS)
                .forEach(flow -> skips.add(new Skip(stage.header().name(), flow.match())));
        }
        return skips;
    }

    private static boolean isCounter(SwitchMap map) {
        return map.def().name().equals(MAP) && map.def().type() == MapType.ARRAY && map.def().valueSize() == Long.BYTES;
    }

    /** It goes around the map's memory of what controllers wrote: the count means nothing after a reboot. */
    private static void count(SwitchMap counter) {
        byte[] first = new byte[Long.BYTES];
        counter.lookup(first, (key, value) -> {
            ByteBuffer count = ByteBuffer.wrap(value).order(ByteOrder.LITTLE_ENDIAN);
            counter.readable().update(key, count.putLong(0, count.getLong(0) + 1).array());
        });
    }
}
