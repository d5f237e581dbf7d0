package org.oko.antiddos.core.engine;

import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.oko.antiddos.core.history.AttackStore;
import org.oko.antiddos.core.model.Event;
import org.oko.antiddos.core.model.Kind;
import org.oko.antiddos.core.model.Mitigation;
import org.oko.antiddos.core.model.Response;
import org.oko.antiddos.core.model.Service;
import org.oko.antiddos.core.model.Settings;
import org.oko.antiddos.core.model.Thresholds;
import org.oko.antiddos.core.stage.SampleReader;
import org.oko.app.Json;
import org.oko.app.stage.StageHandle;
import org.oko.p0f.Database;
import org.oko.packet.Headers;
import org.oko.packet.PacketBuilder;
import org.oko.pipeline.Capabilities;
import org.oko.pipeline.MapAccess;
import org.oko.pipeline.MapEntry;
import org.oko.pipeline.StageSpec;

/**
 * Takes made-up floods through engines of its own and the real compiler, and touches no switch. The first real flood
 * then meets code that is loaded and compiled, here and in the sidecar.
 */
public final class Rehearsal {
    private static final int ROUNDS = 18;
    private static final int SAMPLES = 200;
    private static final int WEIGHT = 10;

    private Rehearsal() {
    }

    /** Completes with the last round's event. Each round is a few short tasks, so real work gets its turns. */
    public static CompletableFuture<Event> run(Executor thread, FilterCompiler compiler, Database systems) {
        CompletableFuture<Event> last = CompletableFuture.completedFuture(null);
        for (int round = 1; round <= ROUNDS; round++) {
            var stage = new FloodedSwitch(thread, round);
            last = last.thenComposeAsync(earlier -> {
                AttackStore store = AttackStore.inMemory();
                var engine = new Engine(InstantSource.system(), thread, compiler, store, systems, stage);
                engine.configure(Settings.of(Service.of("rehearsal", "192.0.2.0/24")
                    .with(Response.DEFAULT.withAllVectors(false)).with(Thresholds.DEFAULT.withAll(SAMPLES))));
                engine.restore(List.of());
                engine.attach(stage);
                return stage.installed.whenCompleteAsync((event, failure) -> {
                    engine.close();
                    store.close();
                }, thread);
            }, thread);
        }
        return last;
    }

    /** A switch that reports one flood, and takes whatever it is given. */
    private static final class FloodedSwitch implements StageHandle, Observer {
        private final CompletableFuture<Event> installed = new CompletableFuture<>();
        private final Executor thread;
        private final int round;

        FloodedSwitch(Executor thread, int round) {
            this.thread = thread;
            this.round = round;
        }

        @Override
        public String id() {
            return "rehearsal";
        }

        @Override
        public Capabilities capabilities() {
            return Capabilities.EXTENDED;
        }

        @Override
        public CompletableFuture<?> declare(StageSpec spec) {
            return CompletableFuture.completedFuture(spec);
        }

        @Override
        public MapAccess map(String instance, String map) {
            throw new UnsupportedOperationException("the engine only subscribes to maps");
        }

        @Override
        public Runnable subscribe(String instance, String map, Duration interval, Consumer<List<MapEntry>> listener) {
            if (instance.startsWith("sampler/")) {
                Kind kind = round % 3 == 1 ? Kind.UDP : Kind.SYN;
                byte[] frame = (kind == Kind.UDP ? PacketBuilder.udp("198.51.100.1", 1024, "192.0.2.1", 80).payload(32)
                    : PacketBuilder.tcp("198.51.100.1", 1024, "192.0.2.1", 80).flags(Headers.SYN).window(round))
                        .build();
                thread.execute(() -> listener.accept(IntStream.rangeClosed(1, SAMPLES)
                    .mapToObj(number -> SampleReader.recordOf(frame, kind, number, (long) number * WEIGHT, WEIGHT))
                    .toList()));
            }
            return () -> { };
        }

        @Override
        public void announce(Event event) {
            if (event.type() == Event.Type.MITIGATION_INSTALLED) {
                installed.complete(event);
            }
        }

        @Override
        public void save(Mitigation mitigation) {
            Json.FIELDS.read(Json.FIELDS.text(mitigation), Mitigation.class);
        }

        @Override
        public void erase(Mitigation mitigation) {
            // A round ends before anything is withdrawn.
        }
    }
}
