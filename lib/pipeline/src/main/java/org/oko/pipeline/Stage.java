package org.oko.pipeline;

import java.util.Locale;

/**
 * The stages that every pipeline has, in the order in which a packet meets them. Any other is a
 * {@link StageDefinition} that an app registers.
 */
public enum Stage {
    ANTI_DDOS, FIREWALL, DEPLOYMENTS, DAPPER, FORWARDING;

    /** How many tables a stage may use: {@link Rule#table()} is below this. */
    public static final int TABLES = 8;

    private static final int SPACING = 10_000;

    private final StageId id = new StageId(name().toLowerCase(Locale.ROOT).replace('_', '-'));

    /** Its name: {@code ANTI_DDOS} is {@code anti-ddos}. */
    public StageId id() {
        return id;
    }

    /** Its place: 10,000 for the first, 20,000 for the second, and so on. */
    public int order() {
        return (ordinal() + 1) * SPACING;
    }

    /** The stage as it is registered from the start: it sees all traffic, has no budget and fails open. */
    public StageDefinition definition() {
        return StageDefinition.of(id.name(), order(), id.name());
    }
}
