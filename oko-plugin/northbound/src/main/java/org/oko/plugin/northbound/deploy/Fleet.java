package org.oko.plugin.northbound.deploy;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.plugin.api.OkoService;
import org.oko.plugin.api.OkoSwitch;
import org.oko.plugin.api.SwitchId;
import org.oko.plugin.api.SwitchListener;
import org.oko.plugin.api.SwitchStatus;
import org.oko.plugin.northbound.model.Status;
import org.oko.plugin.northbound.model.SwitchState;
import org.oko.plugin.northbound.rules.Release;
import org.oko.plugin.northbound.rules.Releases;
import org.oko.plugin.northbound.rules.Settings;
import org.oko.plugin.northbound.rules.Specs;

/** The config, applied to the switches that this node owns. */
public final class Fleet implements SwitchListener {
    private final OkoService service;
    private final Specs specs;
    private final Executor executor;
    private final Consumer<SwitchId> changed;
    private final Cache<SwitchId, Map<String, Release>> departed = CacheBuilder.newBuilder().maximumSize(10_000)
        .expireAfterWrite(Duration.ofDays(1)).build();

    // Guarded by this. No stage is declared while the config is unknown, as that would clear it.
    private final Map<SwitchId, SwitchDeployer> deployers = new HashMap<>();
    private @Nullable Releases config;

    /** Calls {@code changed} whenever the deployments of a switch have moved on. */
    public Fleet(OkoService service, Specs specs, Executor executor, Consumer<SwitchId> changed) {
        this.service = service;
        this.specs = specs;
        this.executor = executor;
        this.changed = changed;
    }

    public void configure(Releases next) {
        service.configure(Settings.of(next.config()));
        synchronized (this) {
            config = next;
            deployers.forEach((id, deployer) -> deployer.want(wanted(id)));
        }
    }

    @Override
    public synchronized void attached(OkoSwitch device) {
        SwitchId id = device.id();
        SwitchDeployer deployer = new SwitchDeployer(device,
            Objects.requireNonNullElse(departed.asMap().remove(id), Map.of()), specs, executor,
            () -> changed.accept(id));
        deployers.put(id, deployer);
        if (config != null) {
            deployer.want(wanted(id));
        }
        changed.accept(id);
    }

    @Override
    public synchronized void detached(OkoSwitch device) {
        SwitchDeployer deployer = deployers.remove(device.id());
        if (deployer != null) {
            deployer.stop();
            departed.put(device.id(), deployer.lastGood());
        }
        changed.accept(device.id());
    }

    /** Stops changing the switches. */
    public synchronized void close() {
        deployers.values().forEach(SwitchDeployer::stop);
        deployers.clear();
    }

    /** The state of a switch that this node owns. */
    public synchronized SwitchState state(SwitchStatus status) {
        SwitchDeployer deployer = deployers.get(status.id());
        if (deployer != null && status.state() == SwitchStatus.State.READY) {
            return SwitchState.of(status, deployer.progress());
        }
        boolean unfit = status.state() == SwitchStatus.State.PLAIN || status.state() == SwitchStatus.State.WRONG_PORT;
        return SwitchState.of(status, wanted(status.id()).values().stream()
            // "Every switch" means every Oko switch, so only a deployment that names this one has failed here.
            .filter(release -> !unfit || !release.deployment().switches().isEmpty())
            .map(release -> new SwitchState.Progress(release.name(), unfit ? Status.FAILED : Status.PENDING, null,
                unfit ? whyUnfit(status) : "the switch is being identified", release.digest())).toList());
    }

    static String whyUnfit(SwitchStatus status) {
        return status.state() == SwitchStatus.State.PLAIN ? "the switch is not an Oko switch" : status.detail();
    }

    private Map<String, Release> wanted(SwitchId id) {
        return config == null ? Map.of() : config.on(id.toString());
    }
}
