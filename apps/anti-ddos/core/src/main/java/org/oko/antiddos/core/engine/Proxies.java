package org.oko.antiddos.core.engine;

import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.oko.antiddos.core.model.Response;
import org.oko.antiddos.core.model.Service;
import org.oko.app.stage.Progress;
import org.oko.app.stage.StageHandle;
import org.oko.app.stage.StageKeepers;

/** The SYN proxies of this node's switches. Their stages are in the pipelines only while a service asks for them. */
final class Proxies {
    private final StageKeepers<ProxyKeeper> keepers;
    private final ProxyKeeper.Proxy engine;
    private final Runnable faultsChanged;
    private Optional<ProxyKeeper> latest = Optional.empty();
    private Set<String> failed = Set.of();

    Proxies(InstantSource clock, Executor thread, ProxyKeeper.Proxy engine, Runnable faultsChanged) {
        this.engine = engine;
        this.faultsChanged = faultsChanged;
        keepers = new StageKeepers<>(clock::millis, thread, this::noteFaults);
    }

    /** Call when the settings or the switches have changed. */
    void follow(List<DefenceKeeper> switches) {
        keepers.replan();
        if (responses().anyMatch(Response::challenge)) {
            for (DefenceKeeper device : switches) {
                if (device.profile().answers() && of(device.id()).isEmpty()) {
                    latest = Optional.of(new ProxyKeeper(device.stage(), engine));
                    keepers.attach(latest.get());
                }
            }
        }
    }

    void detach(String device) {
        keepers.detach(device);
    }

    /** Call once a second. */
    void tick() {
        keepers.tick();
        if (engine.settings().isPresent() && responses().noneMatch(Response::allVectors)
                && keepers.all().stream().allMatch(ProxyKeeper::isClear)) {
            keepers.all().forEach(keeper -> keepers.detach(keeper.id()));
            latest.ifPresent(ProxyKeeper::retire);
            latest = Optional.empty();
        }
    }

    List<StageHandle> translators() {
        return keepers.all().stream().flatMap(keeper -> keeper.translator().stream()).toList();
    }

    boolean isPending(String device) {
        return of(device).filter(keeper -> keeper.progress() == Progress.PENDING).isPresent();
    }

    Optional<String> fault(String device) {
        return of(device).flatMap(ProxyKeeper::detail);
    }

    void close() {
        keepers.close();
    }

    private Stream<Response> responses() {
        return engine.settings().stream().flatMap(settings -> settings.services().stream()).map(Service::response);
    }

    private Optional<ProxyKeeper> of(String device) {
        return keepers.all().stream().filter(keeper -> keeper.id().equals(device)).findAny();
    }

    private void noteFaults() {
        Set<String> now = keepers.all().stream().filter(keeper -> keeper.progress() == Progress.FAILED)
            .map(ProxyKeeper::id).collect(Collectors.toSet());
        if (!now.equals(failed)) {
            failed = now;
            faultsChanged.run();
        }
    }
}
