package org.oko.tenants.model;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.Optional;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.app.Json;
import org.oko.app.Names;
import org.oko.packet.IpPrefix;
import org.oko.plugin.api.BulkId;

/**
 * What one tenant has stored.
 *
 * @param orphaned when its tenant was deleted, if it was
 */
public record Holding(String tenant, List<Owned> owned, Rules rules,
        @JsonProperty("program") List<TenantProgram> programs, @Nullable Instant orphaned) {
    /** Since when a prefix has been the tenant's. */
    public record Owned(IpPrefix prefix, Instant since) { }

    /** The id of a {@link RuleList} in the bulk store, and how many rules a switch makes of it. */
    public record Rules(@Nullable String content, long size) {
        public static final Rules NONE = new Rules(null, 0);
    }

    public Holding {
        owned = owned.stream().sorted(Comparator.comparing(Owned::prefix)).toList();
        rules = Objects.requireNonNullElse(rules, Rules.NONE);
        programs = Names.sorted(programs, TenantProgram::name);
    }

    public Holding(String tenant, List<Owned> owned, Rules rules, List<TenantProgram> programs) {
        this(tenant, owned, rules, programs, null);
    }

    public static Holding empty(String tenant) {
        return new Holding(tenant, List.of(), Rules.NONE, List.of());
    }

    public Optional<TenantProgram> findProgram(String name) {
        return programs.stream().filter(program -> program.name().equals(name)).findAny();
    }

    public TenantProgram program(String name) {
        return findProgram(name).orElseThrow(() -> new NoSuchElementException("there is no program '" + name
            + "'; the tenant has " + programs.stream().map(TenantProgram::name).toList()));
    }

    public Holding with(TenantProgram program) {
        return new Holding(tenant, owned, rules,
            Stream.concat(without(program.name()).programs().stream(), Stream.of(program)).toList());
    }

    public Holding with(Rules changed) {
        return new Holding(tenant, owned, changed, programs);
    }

    public Holding without(String program) {
        return new Holding(tenant, owned, rules, programs.stream().filter(one -> !one.name().equals(program)).toList());
    }

    /** Keeps the times of the prefixes that it had. */
    public Holding owning(List<IpPrefix> prefixes, Instant now) {
        return new Holding(tenant, prefixes.stream().map(prefix -> owned.stream()
            .filter(known -> known.prefix().equals(prefix)).findAny().orElseGet(() -> new Owned(prefix, now))).toList(),
            rules, programs);
    }

    /** Its addresses may be another's from now on. */
    public Holding orphanedAt(Instant now) {
        return new Holding(tenant, List.of(), rules, programs, now);
    }

    /** Names the rules and programs, so that a node can say which it has put in force. */
    public String revision() {
        return BulkId.of(Json.YANG.bytes(List.of(rules, programs))).text();
    }

    long sum(ToLongFunction<TenantProgram> figure) {
        return programs.stream().mapToLong(figure).sum();
    }
}
