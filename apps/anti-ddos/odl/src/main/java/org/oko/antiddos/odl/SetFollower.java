package org.oko.antiddos.odl;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.oko.antiddos.core.model.Service;
import org.oko.antiddos.core.model.Settings;
import org.oko.app.stage.SetContents;
import org.oko.app.stage.SetUse;
import org.oko.plugin.api.AddressSets;
import org.oko.plugin.host.App;

/** Gives the engine its settings with the sets that they name, and tells the feeds what is allowed. */
final class SetFollower {
    /** Planning before the sets are loaded would lift them. Waiting for ever would leave floods unanswered. */
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private final App app;
    private final AddressSets.Allowance allowance;
    private final Consumer<Settings> engine;

    // These belong to the app's thread.
    private Optional<Settings> configured = Optional.empty();
    private Optional<Settings> given = Optional.empty();
    private boolean patient = true;

    SetFollower(App app, AddressSets.Allowance allowance, Consumer<Settings> engine) {
        this.app = app;
        this.allowance = allowance;
        this.engine = engine;
        app.own(app.sets().listen(() -> app.thread().execute(this::pass)));
        long end = System.nanoTime() + PATIENCE.toNanos();
        app.thread().every(Duration.ofSeconds(1), () -> {
            if (patient && System.nanoTime() - end >= 0) {
                patient = false;
                pass();
            }
        });
    }

    void configure(Settings settings) {
        configured = Optional.of(settings);
        List<Service> services = settings.services();
        Map<String, String> users = new TreeMap<>();
        services.forEach(service -> service.sets()
            .forEach(use -> users.putIfAbsent(use.name(), "service '" + service.name() + "'")));
        app.sets().use("anti-ddos", users);
        allowance.set(services.stream().flatMap(service -> service.allowed().stream()).toList(),
            settings.uses().stream().filter(use -> !use.blocks()).map(SetUse::name).toList());
        pass();
    }

    private void pass() {
        configured.ifPresent(settings -> {
            SetContents sets = app.sets(settings.uses());
            Optional<Settings> next = Optional.of(settings.with(sets));
            if (!(sets.loading() && patient) && !next.equals(given)) {
                given = next;
                engine.accept(next.get());
            }
        });
    }
}
