package org.oko.firewall.core.stage;

import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.app.stage.SetProgram;
import org.oko.firewall.core.policy.Ace;
import org.oko.firewall.core.policy.Ends;
import org.oko.firewall.core.policy.Policy;
import org.oko.firewall.core.policy.SetName;
import org.oko.packet.PrefixTable;
import org.oko.pipeline.ProgramInstance;

/** The maps of a policy's sets, one for each set, and the program instances by which rules look into them. */
final class SetMaps {
    /** No zone's instance or map has such a name. */
    private static final String MARK = "(sets)";
    // While a set changes, the old instances ignore what joins it, and the new ones what leaves.
    private static final int MEMBER = 1;
    private static final int LEAVING = 2;
    private static final int JOINING = 3;

    private final Policy policy;
    private final List<Ends> lookups;
    private final Set<SetName> sets;

    SetMaps(Policy policy) {
        this.policy = policy;
        lookups = policy.aces().stream().map(Ace::ends).filter(ends -> !ends.isAny())
            .flatMap(ends -> Stream.of(ends, ends.mirrored())).distinct().toList();
        sets = lookups.stream().flatMap(Ends::sets).collect(Collectors.toUnmodifiableSet());
    }

    /** The instance that matches a packet with these ends, or null if they ask nothing. */
    static @Nullable String instance(Ends ends) {
        return ends.isAny() ? null : name(ends);
    }

    static boolean isInstance(String name) {
        return name.startsWith(MARK);
    }

    List<String> instanceNames() {
        return lookups.stream().map(SetMaps::name).toList();
    }

    List<ProgramInstance> settled() {
        return instances(Map.of(), set -> "");
    }

    /** The maps show the old sets to the old instances, and the new sets to these. */
    List<ProgramInstance> comingFrom(SetMaps old) {
        Map<SetName, PrefixTable> changing = new HashMap<>();
        for (SetName set : sets) {
            if (old.sets.contains(set) && !old.policy.set(set).equals(policy.set(set))) {
                changing.put(set, old.policy.set(set).table(LEAVING).combine(policy.set(set).table(JOINING),
                    (was, is) -> was != 0 && is != 0 ? MEMBER : was | is));
            }
        }
        return instances(changing, set -> "");
    }

    /** With maps that are named after their contents, so that whatever instances the switch has see no change. */
    List<ProgramInstance> apart() {
        return instances(Map.of(), set -> "/" + Long.toHexString(policy.set(set).digest()));
    }

    private List<ProgramInstance> instances(Map<SetName, PrefixTable> changing, Function<SetName, String> suffix) {
        return lookups.stream().map(ends -> {
            byte[] elf = SetProgram.of(ends.source() != null, ends.destination() != null)
                .ignoring(ends.sets().anyMatch(changing::containsKey) ? LEAVING : JOINING);
            ProgramInstance instance = ProgramInstance.of(name(ends), elf);
            for (String map : List.of(SetProgram.SOURCES, SetProgram.DESTINATIONS)) {
                SetName set = map.equals(SetProgram.SOURCES) ? ends.source() : ends.destination();
                if (set != null) {
                    instance = instance.sharing(map, MARK + key(set) + suffix.apply(set))
                        .withPrefixes(map, changing.getOrDefault(set, policy.set(set).table(MEMBER)));
                }
            }
            return instance;
        }).toList();
    }

    private static String name(Ends ends) {
        return MARK + key(ends.source()) + ">" + key(ends.destination());
    }

    private static String key(@Nullable SetName set) {
        return set == null ? "any" : set.kind().name().toLowerCase(Locale.ROOT).replace('_', '-') + "/"
            + URLEncoder.encode(set.name(), StandardCharsets.UTF_8);
    }
}
