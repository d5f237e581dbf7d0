package org.oko.plugin.impl.reconcile;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.oko.packet.PrefixTable;
import org.oko.plugin.openflow.wire.Reply;

/**
 * Plans the contents of prefix maps. The switch gives a digest of what each holds. If that is of the earlier
 * declaration's contents, the difference is enough.
 */
final class PrefixPlanner {
    private final Situation situation;
    private final Plan plan;
    /** By storage. */
    private final Map<Long, Long> digests = new HashMap<>();
    private final Set<Long> planned = new HashSet<>();

    PrefixPlanner(Situation situation, Plan plan, List<InstalledProgram> installed) {
        this.situation = situation;
        this.plan = plan;
        Map<Integer, InstalledProgram> byId =
            installed.stream().collect(Collectors.toMap(InstalledProgram::id, program -> program, (one, twin) -> one));
        for (Reply.PrefixDigest held : situation.snapshot().prefixes()) {
            InstalledProgram program = byId.get(held.program());
            if (program != null && held.map() < program.maps().size()) {
                digests.put(program.storage(held.map()), held.digest());
            }
        }
    }

    void plan(long storage, MapRef map, PrefixTable wanted) {
        // A map that is not listed need not be empty: a saved program that the kernel refused may still bind it.
        Optional<Long> held = Optional.ofNullable(digests.get(storage));
        if (!held.equals(Optional.of(wanted.digest())) && planned.add(storage)) {
            plan.prefixes.add(
                new Plan.Prefixes(map, wanted, PrefixTransfer.of(held.flatMap(this::earlierWith), wanted)));
        }
    }

    private Optional<PrefixTable> earlierWith(long digest) {
        return situation.earlier().instances().stream().flatMap(instance -> instance.prefixes().values().stream())
            .filter(table -> table.digest() == digest).findAny();
    }
}
