package org.oko.tenants.api;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.oko.plugin.api.BulkId;
import org.oko.plugin.api.BulkStore;
import org.oko.plugin.host.App;
import org.oko.plugin.host.ConfigTree;
import org.oko.plugin.host.Edit;
import org.oko.tenants.model.Holding;
import org.oko.tenants.model.KeptEntries;
import org.oko.tenants.model.Tenant;
import org.oko.tenants.model.TenantProgram;
import org.oko.tenants.model.Tenants;

/** Reads and changes what tenants have stored, within their quotas and at a pace that leaves room for the others. */
public final class Holdings {
    private static final int CHANGES_A_MINUTE = 60;
    /** Content stays in the bulk store for a while after it has been replaced. */
    private static final int BYTES_IN_GRACE = 8 << 20;
    private static final Duration KEPT = Duration.ofDays(1);
    private static final int CACHED_BYTES = 32 << 20;
    private static final String BUSY = "another change of this tenant's is under way; try again when it is done";

    private final App app;
    private final ConfigTree<Tenants> config;
    private final OneAtATime changing = new OneAtATime(BUSY);
    private final Allowance changes = new Allowance(Duration.ofMinutes(1), System::nanoTime);
    private final Allowance stored = new Allowance(BulkStore.GRACE, System::nanoTime);
    private final Cache<String, byte[]> contents = CacheBuilder.newBuilder().maximumWeight(CACHED_BYTES)
        .weigher((String id, byte[] content) -> content.length).build();

    /** A change of a holding, and the content that it names. */
    record Change(UnaryOperator<Holding> edit, List<byte[]> contents) {
        /** Stores a program that was made from {@code read}, unless another node has changed that since. */
        static Change of(Optional<TenantProgram> read, TenantProgram next, KeptEntries kept, List<byte[]> objects) {
            Optional<byte[]> entries = kept.content();
            return new Change(holding -> {
                if (!holding.findProgram(next.name()).equals(read)) {
                    throw new IllegalArgumentException(BUSY);
                }
                return holding.with(next.keeping(entries.map(content -> BulkId.of(content).text()).orElse(null)));
            }, Stream.concat(objects.stream(), entries.stream()).toList());
        }
    }

    public Holdings(App app, ConfigTree<Tenants> config) {
        this.app = app;
        this.config = config;
    }

    public Tenants config() {
        return config.read().orElse(Tenants.NONE);
    }

    /** Refuses a tenant that is not configured. */
    Holding of(String tenant) {
        Tenants now = config();
        return now.holding(now.tenant(tenant).name());
    }

    public byte[] content(String id) {
        byte[] content = contents.getIfPresent(id);
        if (content == null) {
            content = app.bulk().get(new BulkId(id));
            contents.put(id, content);
        }
        return content;
    }

    /** A tenant makes one change at a time, so it takes at most one of the compiler's workers. */
    Holding change(String name, Function<Tenant, Change> prepare) {
        Tenant tenant = config().tenant(name);
        return changing.run(name, () -> {
            if (changes.take(name, 1, CHANGES_A_MINUTE / 60.0, true) == 0) {
                throw new IllegalArgumentException("a tenant may make " + CHANGES_A_MINUTE + " changes a minute");
            }
            Change change = prepare.apply(tenant);
            admitted(config(), name, change);
            store(name, change.contents());
            return app.change(transaction -> {
                Holding next = admitted(transaction.read(config).orElse(Tenants.NONE), name, change);
                transaction.write(config, List.of(Edit.put(next, "holding", name)));
                return next;
            });
        });
    }

    /** Retires the holdings of tenants that are gone, and notes when a tenant has got a prefix. */
    public void tidy(Instant now) {
        config.edit(stored -> stored.map(present -> repairs(present, now)).orElse(List.of()));
    }

    public static List<Edit> repairs(Tenants config, Instant now) {
        return Stream.concat(
            config.holdings().stream().filter(holding -> config.find(holding.tenant()).isEmpty())
                .flatMap(orphan -> retire(orphan, now).stream()),
            config.tenants().stream().flatMap(tenant -> {
                Holding holding = config.holding(tenant.name());
                return Stream.of(holding.owning(tenant.prefixes(), now)).filter(next -> !next.equals(holding));
            }).map(next -> Edit.put(next, "holding", next.tenant()))).toList();
    }

    /** A deletion may be a mistake, or an apply that is rolled back. */
    private static Optional<Edit> retire(Holding orphan, Instant now) {
        Instant since = orphan.orphaned();
        if (since == null) {
            return Optional.of(Edit.put(orphan.orphanedAt(now), "holding", orphan.tenant()));
        }
        return Optional.of(Edit.delete("holding", orphan.tenant())).filter(edit -> now.isAfter(since.plus(KEPT)));
    }

    private static Holding admitted(Tenants now, String name, Change change) {
        Holding before = now.holding(name);
        Holding after = change.edit().apply(before);
        now.tenant(name).quota().admit(before, after);
        return after;
    }

    private void store(String tenant, List<byte[]> added) {
        long bytes = added.stream().mapToLong(content -> content.length).sum();
        if (stored.take(tenant, bytes, (double) BYTES_IN_GRACE / BulkStore.GRACE.toSeconds(), true) < bytes) {
            throw new IllegalArgumentException("a tenant may store " + (BYTES_IN_GRACE >> 20) + " MiB of programs and "
                + "rules in " + BulkStore.GRACE.toMinutes() + " minutes; try again later");
        }
        try {
            added.forEach(app.bulk()::put);
        } catch (IllegalArgumentException e) {
            throw new UnavailableException("the controller has no room to store this; tell the operator", e);
        }
    }
}
