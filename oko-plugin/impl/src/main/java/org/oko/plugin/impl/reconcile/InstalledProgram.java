package org.oko.plugin.impl.reconcile;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.oko.pipeline.Capabilities.Feature;
import org.oko.pipeline.Field;
import org.oko.pipeline.Match;
import org.oko.pipeline.StageId;
import org.oko.plugin.openflow.wire.FlowEntry;
import org.oko.plugin.openflow.wire.Oxm;
import org.oko.plugin.openflow.wire.Reply;

/**
 * A program of the plugin's that is on a switch, known by its label or its note.
 *
 * @param name the instance's name, where the switch keeps it
 */
record InstalledProgram(int id, long fingerprint, String name, List<InstalledMap> maps) {
    private static final Pattern LABEL = Pattern.compile("([0-9a-f]{1,16}):(.*)", Pattern.DOTALL);

    /**
     * One map of an installed program.
     *
     * @param lineage the same for maps whose contents pass from one to the other in an upgrade; 0 for none
     * @param binding its shared name on the switch, or empty
     */
    record InstalledMap(long lineage, String binding) { }

    static String labelPrefix(StageId stage) {
        return "oko:" + Placement.token(stage) + ":";
    }

    static List<InstalledProgram> in(Placement place, Snapshot snapshot, Profile profile) {
        String prefix = labelPrefix(place.id());
        return profile.has(Feature.UNLOAD)
            ? snapshot.programs().stream().flatMap(program -> listed(prefix, program).stream()).toList()
            : snapshot.rules(place, Cookie.Kind.PROGRAM_NOTE).stream().map(InstalledProgram::noted).toList();
    }

    /** How an instance looks once it is loaded. */
    static InstalledProgram of(int id, Instance instance, Profile profile) {
        List<InstalledMap> maps = new ArrayList<>();
        for (int map = 0; map < instance.maps().size(); map++) {
            String binding = instance.binding(map).orElse("");
            maps.add(new InstalledMap(lineage(binding), profile.has(Feature.SHARED_MAPS) ? binding : ""));
        }
        return new InstalledProgram(id, instance.fingerprint(), instance.name(), maps);
    }

    /** The note that stands in for a label. Such a switch has one map a program. */
    Change note(Placement place) {
        long lineage = maps.isEmpty() ? 0 : maps.getFirst().lineage();
        return Change.note(new Cookie(place.slot(), Cookie.Kind.PROGRAM_NOTE, lineage), id,
            Match.ANY.metadata(fingerprint, -1L));
    }

    /** Identifies the storage behind a map: programs that share a map get the same key. */
    long storage(int map) {
        String binding = maps.get(map).binding();
        return binding.isEmpty() ? Digests.of(id, fingerprint, map) : Digests.of(binding);
    }

    private static InstalledProgram noted(FlowEntry note) {
        return new InstalledProgram(note.priority(), Oxm.find(note.match(), Field.METADATA).orElse(0),
            "program " + note.priority(), List.of(new InstalledMap(Snapshot.cookie(note).digest(), "")));
    }

    private static Optional<InstalledProgram> listed(String prefix, Reply.Program program) {
        if (!program.label().startsWith(prefix)) {
            return Optional.empty();
        }
        Matcher label = LABEL.matcher(program.label().substring(prefix.length()));
        if (!label.matches()) {
            return Optional.empty();
        }
        return Optional.of(new InstalledProgram(program.id(), Long.parseUnsignedLong(label.group(1), 16),
            label.group(2), program.maps().stream()
                .map(map -> new InstalledMap(lineage(map.sharedName()), map.sharedName())).toList()));
    }

    private static long lineage(String binding) {
        int capacity = binding.lastIndexOf(':');
        return capacity < 0 ? 0 : Digests.of(binding.substring(0, capacity)) & Cookie.DIGEST_MASK;
    }
}
