package org.oko.plugin.api;

import java.net.InetAddress;
import java.util.List;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.Stream;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.packet.IpPrefix;
import org.oko.pipeline.Match;
import org.oko.pipeline.Stage;
import org.oko.pipeline.StageId;

/**
 * The operator's settings for the pipeline of one switch.
 *
 * @param firstTable the first of the {@link #TABLES} OpenFlow tables that the pipeline takes
 * @param forwardingTable a later table that another application owns, or empty to forward with {@code NORMAL}
 * @param bypassed built-in stages that every packet skips; their rules and maps stay on the switch
 * @param exemptions addresses whose packets skip a built-in stage
 * @param skips bypasses and exemptions of any stage, by its name
 */
public record PipelineSettings(int firstTable, OptionalInt forwardingTable, Set<Stage> bypassed,
        Set<Exemption> exemptions, Set<Skip> skips) {
    /** Each of the four app stages takes a gate table and two banks of its tables; forwarding takes one table. */
    public static final int TABLES = 4 * (1 + 2 * Stage.TABLES) + 1;
    /** The plugin keeps its notes in table 253, and Open vSwitch has 254 for itself. */
    public static final int LAST_TABLE = 252;
    public static final PipelineSettings DEFAULT = new PipelineSettings(0, OptionalInt.empty(), Set.of(), Set.of());

    /** Packets from or to this prefix skip the stage. */
    public record Exemption(Stage stage, InetAddress address, int prefixLength) {
        public Exemption {
            requireAppStage(stage);
            int bits = address.getAddress().length * Byte.SIZE;
            if (prefixLength < 0 || prefixLength > bits) {
                throw new IllegalArgumentException("prefix length " + prefixLength + " is not from 0 to " + bits);
            }
        }
    }

    /**
     * Packets that skip a stage.
     *
     * @param stage null for every stage
     * @param prefix that the packets come from or go to; null for all packets, which is a bypass
     */
    public record Skip(@Nullable StageId stage, @Nullable IpPrefix prefix) {
        public Skip {
            if (stage != null) {
                stage.builtIn().ifPresent(PipelineSettings::requireAppStage);
            }
        }

        private boolean appliesTo(StageId id) {
            return stage == null || stage.equals(id);
        }
    }

    /** Refuses, with an {@link IllegalArgumentException} meant for the operator, settings that no switch can have. */
    public PipelineSettings {
        if (firstTable < 0 || firstTable + TABLES - 1 > LAST_TABLE) {
            throw new IllegalArgumentException("first table " + firstTable + " is not from 0 to "
                + (LAST_TABLE - TABLES + 1) + ": the pipeline takes " + TABLES + " tables");
        }
        if (forwardingTable.isPresent()
                && (forwardingTable.getAsInt() < firstTable + TABLES || forwardingTable.getAsInt() > LAST_TABLE)) {
            throw new IllegalArgumentException("forwarding table " + forwardingTable.getAsInt() + " is not from "
                + (firstTable + TABLES) + " to " + LAST_TABLE + ": it must come after the pipeline's own tables");
        }
        bypassed.forEach(PipelineSettings::requireAppStage);
        bypassed = Set.copyOf(bypassed);
        exemptions = Set.copyOf(exemptions);
        skips = Set.copyOf(skips);
    }

    public PipelineSettings(int firstTable, OptionalInt forwardingTable, Set<Stage> bypassed,
            Set<Exemption> exemptions) {
        this(firstTable, forwardingTable, bypassed, exemptions, Set.of());
    }

    public boolean isBypassed(StageId stage) {
        return stage.builtIn().filter(bypassed::contains).isPresent()
            || skips.stream().anyMatch(skip -> skip.prefix() == null && skip.appliesTo(stage));
    }

    /** The packets that are exempt from a stage. */
    public List<Match> exemptFrom(StageId stage) {
        Stream<Match> ofBuiltIn = exemptions.stream().filter(each -> each.stage().id().equals(stage))
            .flatMap(each -> fromOrTo(each.address().getAddress(), each.prefixLength()));
        Stream<Match> byName = skips.stream().filter(skip -> skip.appliesTo(stage)).map(Skip::prefix)
            .filter(Objects::nonNull).flatMap(prefix -> fromOrTo(prefix.address().bytes(), prefix.length()));
        return Stream.concat(ofBuiltIn, byName).distinct().toList();
    }

    private static Stream<Match> fromOrTo(byte[] address, int prefixLength) {
        return Stream.of(Match.ANY.source(address, prefixLength), Match.ANY.destination(address, prefixLength));
    }

    private static void requireAppStage(Stage stage) {
        if (stage == Stage.FORWARDING) {
            throw new IllegalArgumentException("the forwarding stage cannot be skipped");
        }
    }
}
