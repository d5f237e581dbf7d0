package org.oko.dapper.odl;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.oko.dapper.core.history.History;
import org.oko.dapper.core.live.Dapper;
import org.oko.dapper.core.live.Device;
import org.oko.dapper.core.program.DapperProgram;
import org.oko.pipeline.Capabilities;
import org.oko.pipeline.MapAccess;
import org.oko.pipeline.Stage;
import org.oko.pipeline.StageSpec;
import org.oko.plugin.api.Datastore;
import org.oko.plugin.api.Members;
import org.oko.plugin.api.Metrics;
import org.oko.plugin.api.OkoService;
import org.oko.plugin.api.OkoSwitch;
import org.oko.plugin.api.SwitchListener;
import org.opendaylight.mdsal.binding.api.NotificationPublishService;
import org.opendaylight.mdsal.binding.api.RpcProviderService;
import org.opendaylight.yang.gen.v1.urn.oko.dapper.rev261225.DapperState;
import org.opendaylight.yang.gen.v1.urn.oko.dapper.rev261225.DapperStateBuilder;
import org.opendaylight.yangtools.binding.DataObjectIdentifier;
import org.opendaylight.yangtools.concepts.Registration;
import org.osgi.framework.BundleContext;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Starts Dapper and connects it to the controller. */
@Component(service = {}, immediate = true)
public final class DapperApp {
    private static final Logger LOG = LoggerFactory.getLogger(DapperApp.class);
    private static final int WAITING_UPLOADS = 3;

    private final ScheduledExecutorService ticker = Executors.newSingleThreadScheduledExecutor(named("tick"));
    private final ExecutorService disk = Executors.newSingleThreadExecutor(named("history"));
    private final ExecutorService uploads = new ThreadPoolExecutor(0, 1, 1, TimeUnit.MINUTES,
        new ArrayBlockingQueue<>(WAITING_UPLOADS), named("upload"), (task, executor) -> {
            throw new IllegalArgumentException("Other captures are being diagnosed; try again in a moment");
        });
    private final List<Registration> registrations = new ArrayList<>();
    private final Map<OkoSwitch, Registration> subscriptions = new ConcurrentHashMap<>();
    private final Dapper dapper;
    private final Publisher publisher;

    private record SwitchDevice(OkoSwitch device) implements Device {
        @Override
        public String id() {
            return device.id().toString();
        }

        @Override
        public Capabilities capabilities() {
            return device.capabilities();
        }

        @Override
        public CompletableFuture<?> declare(StageSpec stage) {
            return device.declare(Stage.DAPPER, stage);
        }

        @Override
        public MapAccess map(String name) {
            return device.map(Stage.DAPPER, DapperProgram.INSTANCE, name);
        }
    }

    private final class Switches implements SwitchListener {
        @Override
        public void attached(OkoSwitch device) {
            String id = device.id().toString();
            dapper.attach(new SwitchDevice(device));
            subscriptions.put(device, device.onPush(Stage.DAPPER, push -> {
                // Others may poll the tables, and those entries come this way too.
                if (DapperProgram.QUEUES.contains(push.map())) {
                    dapper.pushed(id, push.entries());
                }
            }));
        }

        @Override
        public void detached(OkoSwitch device) {
            subscriptions.remove(device);
            dapper.detach(device.id().toString());
        }
    }

    @Activate
    public DapperApp(BundleContext context, @Reference OkoService oko, @Reference Datastore datastore,
            @Reference Members members, @Reference Metrics metrics, @Reference RpcProviderService rpcs,
            @Reference NotificationPublishService notifications) {
        dapper = new Dapper(System::currentTimeMillis,
            new History(Path.of(System.getProperty("karaf.base", "."), "oko-data", "dapper")), disk);
        publisher = new Publisher(datastore, metrics, notifications);
        datastore.mergeState(DataObjectIdentifier.builder(DapperState.class).build(), new DapperStateBuilder().build());
        Questions questions = new Questions(members);
        Tracker tracker = new Tracker(datastore);
        registrations.add(datastore.validate(Tracker.CONFIG, Inputs::config));
        registrations.add(datastore.listen(Tracker.CONFIG, config -> dapper.configure(config.map(Inputs::config))));
        registrations.add(oko.watch(new Switches()));
        registrations.addAll(questions.serve(dapper));
        registrations.add(new DapperRpcs(dapper, questions, tracker, uploads).register(rpcs));
        registrations.add(context.registerService(Questions.class, questions, null)::unregister);
        registrations.add(context.registerService(Tracker.class, tracker, null)::unregister);
        Duration tick = Dapper.TICK;
        ticker.scheduleWithFixedDelay(this::tick, tick.toMillis(), tick.toMillis(), TimeUnit.MILLISECONDS);
    }

    private void tick() {
        try {
            publisher.publish(dapper.tick());
        } catch (RuntimeException e) {
            // An exception would end the schedule without a word.
            LOG.error("Dapper's tick failed", e);
        }
    }

    /** The switches keep their rules. */
    @Deactivate
    void stop() {
        registrations.reversed().forEach(Registration::close);
        subscriptions.values().forEach(Registration::close);
        ticker.close();
        uploads.shutdown();
        dapper.stop();
        disk.close();
        publisher.close();
    }

    private static ThreadFactory named(String job) {
        return Thread.ofPlatform().name("oko-dapper-" + job).daemon().factory();
    }
}
