package org.oko.tenants.views;

import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.oko.app.Leaves;
import org.oko.packet.IpPrefix;
import org.oko.plugin.host.App;
import org.oko.plugin.host.OtherApp;
import org.oko.tenants.model.Tenants;

/** Answers the RPCs for a tenant's attacks, denials and slow connections. Its methods block. */
public final class Views {
    private final Function<String, Optional<View.Source>> apps;
    private final Supplier<Tenants> config;
    private final Predicate<String> nodeIsSilent;

    private record Running(OtherApp app) implements View.Source {
        @Override
        public Leaves ask(String rpc, Leaves input) {
            return app.ask(rpc, input);
        }

        @Override
        public Leaves config(String container, String... children) {
            return app.config(container, children);
        }

        @Override
        public Leaves state(String container) {
            return app.state(container);
        }
    }

    Views(Function<String, Optional<View.Source>> apps, Supplier<Tenants> config, Predicate<String> nodeIsSilent) {
        this.apps = apps;
        this.config = config;
        this.nodeIsSilent = nodeIsSilent;
    }

    /** The predicate asks every node about that tenant. */
    public static Views of(App app, Supplier<Tenants> config, Predicate<String> nodeIsSilent) {
        return new Views(name -> app.other(name).map(Running::new), config, nodeIsSilent);
    }

    public Leaves attacks(Search search) {
        return answer(new Attacks(() -> nodeIsSilent.test(search.tenant())), search);
    }

    public Leaves denials(Search search) {
        return answer(new Denials(), search);
    }

    public Leaves slowConnections(Search search) {
        return answer(new SlowConnections(), search);
    }

    private Leaves answer(View view, Search search) {
        Tenants now = config.get();
        Scope scope = Scope.of(now.tenant(search.tenant()), now.holding(search.tenant()), search);
        if (scope.owned().isEmpty()) {
            return Leaves.of("note", "This is recorded by address, and the tenant has no prefix.");
        }
        Optional<View.Source> source = apps.apply(view.app());
        if (source.isEmpty()) {
            return Leaves.of("note", "The app " + view.app() + " is not running, so nothing is known.");
        }
        Set<String> notes = new LinkedHashSet<>();
        List<Leaves> rows;
        try {
            rows = view.rows(source.get(), scope, notes);
            apps.apply("admin").ifPresent(admin -> skipped(admin, view.app(), scope, notes));
        } catch (RuntimeException e) {
            // Whatever its kind, another app's refusal is in words for the operator.
            throw new IllegalStateException(view.app() + " did not answer for tenant " + search.tenant(), e);
        }
        if (rows.size() > search.limit()) {
            notes.add("There are more than these " + search.limit() + ", which are the newest.");
        }
        return Leaves.of("note", String.join(" ", notes)).with(view.list(), rows.stream()
            .sorted(Comparator.comparing((Leaves row) -> View.time(row, view.timeLeaf())).reversed())
            .limit(search.limit()).toList());
    }

    private static void skipped(View.Source admin, String stage, Scope scope, Set<String> notes) {
        Leaves overrides = admin.config("config", "bypass", "exemption");
        boolean bypassed = overrides.rows("bypass").stream().anyMatch(bypass -> bypass.text("stage").equals(stage)
            && (bypass.texts("switch").isEmpty() || bypass.texts("switch").stream().anyMatch(scope.tenant()::isOn)));
        boolean exempt = overrides.rows("exemption").stream()
            .filter(one -> one.texts("stage").contains(stage)
                || one.texts("stage").isEmpty() && one.texts("app-stage").isEmpty())
            .map(one -> IpPrefix.parse(one.text("prefix")))
            .anyMatch(prefix -> scope.tenant().prefixes().stream().anyMatch(prefix::overlaps));
        if (bypassed || exempt) {
            notes.add("Some or all of the tenant's packets skip the stage " + stage + " now.");
        }
    }
}
