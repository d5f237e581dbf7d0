package org.oko.plugin.openflow;

import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.eclipse.jdt.annotation.Nullable;
import org.opendaylight.openflowplugin.openflow.md.core.extension.ExtensionResolvers;
import org.opendaylight.yang.gen.v1.urn.oko.openflow.rev261225.FilterProgFields;
import org.opendaylight.yang.gen.v1.urn.oko.openflow.rev261225.FilterProgInFlowBuilder;
import org.opendaylight.yang.gen.v1.urn.oko.openflow.rev261225.FilterProgKey;
import org.opendaylight.yang.gen.v1.urn.opendaylight.flow.inventory.rev130819.tables.table.Flow;
import org.opendaylight.yang.gen.v1.urn.opendaylight.flow.types.rev131026.FlowMessage;
import org.opendaylight.yang.gen.v1.urn.opendaylight.flow.types.rev131026.FlowMessageBuilder;
import org.opendaylight.yang.gen.v1.urn.opendaylight.flow.types.rev131026.flow.Match;
import org.opendaylight.yang.gen.v1.urn.opendaylight.flow.types.rev131026.flow.MatchBuilder;
import org.opendaylight.yang.gen.v1.urn.opendaylight.openflowplugin.extension.general.rev140714.GeneralAugMatchNodesNodeTableFlowBuilder;
import org.opendaylight.yang.gen.v1.urn.opendaylight.openflowplugin.extension.general.rev140714.general.extension.grouping.ExtensionBuilder;
import org.opendaylight.yang.gen.v1.urn.opendaylight.openflowplugin.extension.general.rev140714.general.extension.list.grouping.ExtensionList;
import org.opendaylight.yang.gen.v1.urn.opendaylight.openflowplugin.extension.general.rev140714.general.extension.list.grouping.ExtensionListBuilder;
import org.opendaylight.yang.gen.v1.urn.opendaylight.openflowplugin.extension.general.rev140714.general.extension.list.grouping.ExtensionListKey;
import org.opendaylight.yangtools.yang.common.Uint16;

/** {@code filter_prog} is a field of the FLOW_MOD on the wire, and an extension of the match in OpenDaylight. */
public final class FilterProg {
    private static final Uint16 DEFAULT_PRIORITY = Uint16.valueOf(0x8000);
    private static final ExtensionListKey KEY = new ExtensionListKey(FilterProgKey.VALUE);

    private FilterProg() {
    }

    /**
     * Refuses two flows of one table that differ only in their program. OpenDaylight takes them as two, but on the
     * switch one would silently replace the other.
     *
     * @throws IllegalArgumentException naming both
     */
    public static void requireDistinct(Collection<Flow> table) {
        Map<List<Object>, Flow> byIdentity = new HashMap<>();
        for (Flow flow : table) {
            Match match = without(flow.getMatch() == null ? new MatchBuilder().build() : flow.getMatch());
            int program = of(flow.getMatch());
            Flow twin = byIdentity.putIfAbsent(
                List.of(Objects.requireNonNullElse(flow.getPriority(), DEFAULT_PRIORITY), match), flow);
            if (twin != null && of(twin.getMatch()) != program) {
                throw new IllegalArgumentException("flows '" + twin.getId().getValue() + "' and '"
                    + flow.getId().getValue() + "' differ only in filter-prog, so the switch would take them as one; "
                    + "give them different priorities");
            }
        }
    }

    /**
     * The program that a match names, or 0.
     *
     * @throws IllegalArgumentException if it has the extension without an id, as the flow would match unfiltered
     */
    static int of(@Nullable Match match) {
        ExtensionList entry = extensions(match).get(KEY);
        if (entry == null) {
            return 0;
        }
        for (var augmentation : entry.nonnullExtension().augmentations().values()) {
            if (augmentation instanceof FilterProgFields fields && fields.getFilterProg() != null) {
                return fields.getFilterProg().toJava();
            }
        }
        throw new IllegalArgumentException("the match extension filter-prog-key has no filter-prog");
    }

    static Match with(Match match, int program) {
        var all = new HashMap<>(extensions(match));
        all.put(KEY, new ExtensionListBuilder().withKey(KEY).setExtension(new ExtensionBuilder().addAugmentation(
            new FilterProgInFlowBuilder().setFilterProg(Uint16.valueOf(program)).build()).build()).build());
        return withExtensions(match, all);
    }

    static Match without(Match match) {
        var rest = new HashMap<>(extensions(match));
        rest.remove(KEY);
        return withExtensions(match, rest);
    }

    static FlowMessage strip(FlowMessage flow) {
        return extensions(flow.getMatch()).containsKey(KEY)
            ? new FlowMessageBuilder(flow).setMatch(without(flow.getMatch())).build() : flow;
    }

    private static Map<ExtensionListKey, ExtensionList> extensions(@Nullable Match match) {
        return match == null ? Map.of() : ExtensionResolvers.getMatchExtensionResolver().getExtension(match)
            .map(found -> found.nonnullExtensionList()).orElse(Map.of());
    }

    private static Match withExtensions(Match match, Map<ExtensionListKey, ExtensionList> extensions) {
        MatchBuilder builder = new MatchBuilder();
        builder.fieldsFrom(match);
        if (!extensions.isEmpty()) {
            builder.addAugmentation(
                new GeneralAugMatchNodesNodeTableFlowBuilder().setExtensionList(extensions).build());
        }
        return builder.build();
    }
}
