package org.oko.antiddos.core.engine;

import java.security.SecureRandom;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.oko.antiddos.core.model.Service;
import org.oko.antiddos.core.model.Settings;
import org.oko.antiddos.core.stage.ProxyStages;
import org.oko.app.stage.Progress;
import org.oko.app.stage.StageHandle;
import org.oko.app.stage.StageKeeper;
import org.oko.pipeline.RuleStats;

/** Keeps the SYN proxy's stages on one switch, and counts what the firewall and the cookies stop. */
final class ProxyKeeper extends StageKeeper<ProxyStages> {
    /** What a keeper asks of the engine, and tells it. */
    interface Proxy {
        /** Empty while the switch is to be left as it is. */
        Optional<Settings> settings();

        /** The counts are since the last call. That of the firewall may be negative, to make up for an earlier one. */
        void counted(String service, long cookies, long denied);
    }

    private final StageHandle defence;
    private final StageHandle fromClient;
    private final StageHandle challenge;
    private final StageHandle toClient;
    private final Proxy proxy;
    private final List<Long> seed = new SecureRandom().longs(2).boxed().toList();
    private Map<String, RuleStats> earlier = Map.of();
    private boolean counting;

    /** Takes the switch's anti-DDoS stage. */
    ProxyKeeper(StageHandle defence, Proxy proxy) {
        super(defence.beside(ProxyStages.CHALLENGE));
        this.defence = defence;
        this.proxy = proxy;
        fromClient = defence.beside(ProxyStages.FROM_CLIENT);
        challenge = defence.beside(ProxyStages.CHALLENGE);
        toClient = defence.beside(ProxyStages.TO_CLIENT);
    }

    @Override
    protected Optional<ProxyStages> goal() {
        return proxy.settings().map(settings -> ProxyStages.of(settings.network().mirrors().contains(id()) ? List.of()
            : settings.services(), seed, settings.network().failoverGroups().containsKey(id())));
    }

    /** No cookie is given before its connection could be translated. */
    @Override
    protected CompletableFuture<?> install(ProxyStages goal) {
        return toClient.declare(goal.toClient()).thenCompose(done -> fromClient.declare(goal.fromClient()))
            .thenCompose(done -> challenge.declare(goal.challenge()));
    }

    boolean isClear() {
        return progress() == Progress.ACTIVE && translator().isEmpty();
    }

    void retire() {
        List.of(challenge, fromClient, toClient).forEach(StageHandle::retire);
    }

    /** The stage with the proxied connections, while there is one. */
    Optional<StageHandle> translator() {
        return inForce().filter(stages -> !stages.toClient().isEmpty()).map(stages -> toClient);
    }

    @Override
    protected void tick() {
        if (counting || translator().isEmpty()) {
            return;
        }
        counting = true;
        defence.ruleStats().thenCombine(challenge.ruleStats(), (before, behind) -> {
            Map<String, RuleStats> both = new HashMap<>(before);
            both.putAll(behind);
            return both;
        }).whenCompleteAsync((stats, failure) -> {
            counting = false;
            if (stats != null) {
                count(stats);
            }
        }, this::onThread);
    }

    private void count(Map<String, RuleStats> stats) {
        for (Service service : proxy.settings().map(Settings::services).orElse(List.of())) {
            String name = service.name();
            long cookies = grown(stats, ProxyStages.cookies(name));
            boolean comparable = Stream.of(ProxyStages.left(name), ProxyStages.arrived(name))
                .allMatch(rule -> earlier.containsKey(rule) && stats.containsKey(rule));
            proxy.counted(name, cookies, !comparable ? 0 : grown(stats, ProxyStages.left(name)) - cookies
                - grown(stats, ProxyStages.truncated(name)) - grown(stats, ProxyStages.arrived(name)));
        }
        earlier = stats;
    }

    /** A rule that was replaced has counted from 0 again. */
    private long grown(Map<String, RuleStats> stats, String rule) {
        if (!earlier.containsKey(rule) || !stats.containsKey(rule)) {
            return 0;
        }
        long now = stats.get(rule).packets();
        return now < earlier.get(rule).packets() ? now : now - earlier.get(rule).packets();
    }
}
