package org.oko.antiddos.odl;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.oko.antiddos.core.engine.Engine;
import org.oko.antiddos.core.engine.FilterCompiler;
import org.oko.antiddos.core.engine.Observer;
import org.oko.antiddos.core.engine.Rehearsal;
import org.oko.antiddos.core.history.Store;
import org.oko.antiddos.core.history.Webhooks;
import org.oko.antiddos.core.model.Event;
import org.oko.antiddos.core.model.Mitigation;
import org.oko.antiddos.core.model.Names;
import org.oko.antiddos.core.model.Settings;
import org.oko.compiler.client.CompiledProgram;
import org.oko.compiler.client.CompilerClient;
import org.oko.p0f.Database;
import org.oko.plugin.api.Datastore;
import org.oko.plugin.api.Members;
import org.oko.plugin.api.Metrics;
import org.oko.plugin.api.OkoService;
import org.oko.plugin.api.OkoSwitch;
import org.oko.plugin.api.SwitchListener;
import org.opendaylight.mdsal.binding.api.NotificationPublishService;
import org.opendaylight.mdsal.binding.api.RpcProviderService;
import org.opendaylight.yang.gen.v1.urn.oko.anti.ddos.rev261225.AntiDdos;
import org.opendaylight.yangtools.binding.DataObjectIdentifier;
import org.opendaylight.yangtools.concepts.Registration;
import org.osgi.framework.BundleContext;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Starts the engine and connects it to the controller. */
@Component(service = {}, immediate = true)
public final class AntiDdosApp {
    private static final Logger LOG = LoggerFactory.getLogger(AntiDdosApp.class);
    private static final DataObjectIdentifier<AntiDdos> CONFIG = DataObjectIdentifier.builder(AntiDdos.class).build();
    private static final long EXCHANGE_MS = 500;

    private final EngineThread thread = new EngineThread();
    private final List<Registration> registrations = new ArrayList<>();
    private final NotificationPublishService notifications;
    private final Store store;
    private final Webhooks webhooks;
    private final Ledger ledger;
    private final Engine engine;
    private final ClusterView cluster;
    private final StateWriter state;
    private final Meters meters;
    private boolean exchanging;

    @Activate
    public AntiDdosApp(BundleContext context, @Reference OkoService oko, @Reference Datastore datastore,
            @Reference Members members, @Reference Metrics metrics, @Reference CompilerClient sidecar,
            @Reference RpcProviderService rpcs, @Reference NotificationPublishService notifications)
            throws IOException {
        this.notifications = notifications;
        FilterCompiler compiler = (signature, rate, target) -> sidecar
            .compileSignatures(List.of(new CompilerClient.Entry(signature.toString(), (int) rate)), false, target)
            .thenApply(CompiledProgram::object);
        Database systems = systems();
        store = Store.open(Path.of(System.getProperty("karaf.base", "."), "oko-data", "anti-ddos"));
        webhooks = new Webhooks(Duration.ofSeconds(1));
        ledger = new Ledger(datastore);
        state = new StateWriter(datastore);
        meters = new Meters(metrics, webhooks::lost);
        engine = new Engine(InstantSource.system(), thread, compiler, store, systems, new Herald());
        cluster = new ClusterView(engine, thread, members, ledger);

        Rehearsal.run(thread, compiler, systems).thenAccept(Fields::of);
        registrations.add(ledger.validate());
        registrations.add(datastore.validate(CONFIG, config -> {
            ConfigReader.settings(config);
            ConfigReader.webhooks(config);
        }));
        registrations.add(ledger.listen(stored -> thread.execute(() -> engine.restore(stored))));
        registrations.add(datastore.listen(CONFIG, config -> thread.execute(() -> configure(config))));
        registrations.add(oko.watch(new Switches()));
        registrations.addAll(cluster.serve());
        registrations.add(new AntiDdosRpcs(cluster).register(rpcs));
        registrations.add(context.registerService(AntiDdosService.class, cluster, null)::unregister);
        thread.every(Engine.TICK_MS, engine::tick);
        thread.every(EXCHANGE_MS, this::exchange);
    }

    /** The switches keep their rules. */
    @Deactivate
    void stop() {
        registrations.reversed().forEach(Registration::close);
        thread.execute(() -> {
            engine.close();
            meters.close();
        });
        thread.close();
        webhooks.close();
        store.close();
    }

    private static Database systems() {
        try {
            Database installed = Database.installed();
            if (installed.entries().isEmpty()) {
                LOG.warn("p0f's database is missing, so every SYN with usual options counts as an ordinary system");
            }
            return installed;
        } catch (IOException e) {
            LOG.warn("p0f's database cannot be read, so every SYN with usual options counts as an ordinary system", e);
            return Database.EMPTY;
        }
    }

    private void configure(Optional<AntiDdos> config) {
        engine.configure(config.map(ConfigReader::settings).orElse(Settings.NONE));
        webhooks.configure(config.map(ConfigReader::webhooks).orElse(Set.of()));
    }

    private void exchange() {
        if (exchanging) {
            return;
        }
        exchanging = true;
        cluster.statuses().whenComplete((statuses, failure) -> thread.execute(() -> {
            exchanging = false;
            if (failure != null) {
                LOG.debug("The members' status was not gathered", failure);
                return;
            }
            engine.hearFromOthers(statuses.others());
            meters.update(statuses.own());
            state.write(statuses.all(), cluster.members().isLeader());
        }));
    }

    private final class Switches implements SwitchListener {
        @Override
        public void attached(OkoSwitch device) {
            thread.execute(() -> engine.attach(new SwitchDevice(device, thread)));
        }

        @Override
        public void detached(OkoSwitch device) {
            thread.execute(() -> engine.detach(device.id().toString()));
        }
    }

    private final class Herald implements Observer {
        @Override
        public void announce(Event event) {
            meters.count(event);
            webhooks.post(event);
            // Logging and encoding can wait until the rule that the event is about is on its way.
            thread.later(() -> {
                LOG.info("{}: {}", Names.of(event.type()), event.message());
                notifications.offerNotification(Fields.of(event));
            });
        }

        @Override
        public void save(Mitigation mitigation) {
            ledger.save(mitigation);
        }

        @Override
        public void erase(Mitigation mitigation) {
            ledger.erase(mitigation);
        }
    }
}
