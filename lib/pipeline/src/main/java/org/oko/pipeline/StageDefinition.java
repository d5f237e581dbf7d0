package org.oko.pipeline;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * A stage of the pipeline, apart from what it holds.
 *
 * <pre>StageDefinition.of("blocklist", 45_000, "blocklist").seeing(Match.ANY.ipv4()).failingClosed()</pre>
 *
 * @param order its place: packets meet lower numbers first, and equal ones by name. See {@link Stage#order()}
 * @param owner the app or tenant that declares it
 * @param traffic a packet meets the stage if one of these matches it
 * @param failsClosed whether the stage drops its traffic while it has no rules on a switch, rather than passing it
 * @param skippable whether bypasses and exemptions apply to it
 * @param tenancy on a switch with {@link Capabilities.Feature#TENANTS} it takes the place of the order and the traffic
 */
public record StageDefinition(StageId id, int order, String owner, List<Match> traffic, Budget budget,
        boolean failsClosed, boolean skippable, Optional<Tenancy> tenancy) {
    public static final Comparator<StageDefinition> IN_ORDER =
        Comparator.comparingInt(StageDefinition::order).thenComparing(StageDefinition::id);
    public static final int MAX_MATCHES = 256;

    /**
     * The most that a declaration of the stage may hold.
     *
     * @param mapBytes the keys and values of all its maps when they are full
     */
    public record Budget(int rules, int programs, long mapBytes) {
        public static final Budget UNLIMITED = new Budget(Integer.MAX_VALUE, Integer.MAX_VALUE, Long.MAX_VALUE);

        public Budget {
            if (rules < 0 || programs < 0 || mapBytes < 0) {
                throw new IllegalArgumentException("A budget cannot be negative");
            }
        }
    }

    public StageDefinition {
        traffic = traffic.stream().distinct().toList();
        if (id.equals(Stage.FORWARDING.id())) {
            throw refuse(id, "follows the pipeline's settings, and cannot be defined");
        }
        if (order < 1 || order >= Stage.FORWARDING.order()) {
            throw refuse(id, "has the place " + order + ", outside 1 to " + (Stage.FORWARDING.order() - 1));
        }
        if (owner.isBlank()) {
            throw refuse(id, "has no owner");
        }
        if (traffic.isEmpty() || traffic.size() > MAX_MATCHES) {
            throw refuse(id, "selects its traffic by " + traffic.size() + " matches, outside 1 to " + MAX_MATCHES);
        }
        if (traffic.stream().anyMatch(match -> match.has(Field.METADATA))) {
            throw refuse(id, "selects its traffic by metadata, which belongs to each stage's own rules");
        }
        if (id.builtIn().isPresent()
                && (id.builtIn().orElseThrow().order() != order || !traffic.equals(List.of(Match.ANY)))) {
            throw refuse(id, "is built in, so its place and its traffic are fixed");
        }
    }

    public StageDefinition(StageId id, int order, String owner, List<Match> traffic, Budget budget,
            boolean failsClosed) {
        this(id, order, owner, traffic, budget, failsClosed, true, Optional.empty());
    }

    /** A stage that sees all traffic, has no budget and fails open. */
    public static StageDefinition of(String name, int order, String owner) {
        return new StageDefinition(new StageId(name), order, owner, List.of(Match.ANY), Budget.UNLIMITED, false);
    }

    public StageDefinition seeing(Match... matches) {
        return new StageDefinition(id, order, owner, List.of(matches), budget, failsClosed, skippable, tenancy);
    }

    public StageDefinition within(Budget limits) {
        return new StageDefinition(id, order, owner, traffic, limits, failsClosed, skippable, tenancy);
    }

    public StageDefinition failingClosed() {
        return new StageDefinition(id, order, owner, traffic, budget, true, skippable, tenancy);
    }

    /** For a stage that translates connections, which would break without it. */
    public StageDefinition neverSkipped() {
        return new StageDefinition(id, order, owner, traffic, budget, failsClosed, false, tenancy);
    }

    public StageDefinition forTenant(Tenancy terms) {
        return new StageDefinition(id, order, owner, traffic, budget, failsClosed, skippable, Optional.of(terms));
    }

    private static IllegalArgumentException refuse(StageId id, String why) {
        return new IllegalArgumentException("Stage '" + id + "' " + why);
    }
}
