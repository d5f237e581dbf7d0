package org.oko.plugin.impl.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.oko.pipeline.Stage.DAPPER;
import static org.oko.plugin.impl.session.Samples.MAP;
import static org.oko.plugin.impl.session.Samples.UDP;
import static org.oko.plugin.impl.session.Samples.address;
import static org.oko.plugin.impl.session.Samples.blocking;
import static org.oko.plugin.impl.session.Samples.entries;
import static org.oko.plugin.impl.session.Samples.entry;
import static org.oko.plugin.impl.session.Samples.list;
import static org.oko.plugin.impl.session.Samples.packet;
import static org.oko.plugin.impl.session.TestController.soon;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.oko.pipeline.MapAccess;
import org.oko.pipeline.MapEntry;
import org.oko.pipeline.MapPush;
import org.oko.pipeline.PacketIn;
import org.oko.pipeline.ProgramInstance;
import org.oko.pipeline.Rule;
import org.oko.pipeline.StageSpec;
import org.oko.plugin.api.Subscription;

class MapsTest {
    @ParameterizedTest
    @EnumSource
    void aDumpOfAnEmptyAFullAndAnUnknownMapGivesNothingEverythingAndAClearError(SwitchKind kind) throws Exception {
        try (TestController controller = new TestController(kind)) {
            controller.declare(DAPPER, blocking(list(1)));
            MapAccess map = controller.device().map(DAPPER, "list", MAP);
            List<MapEntry> full = entries(IntStream.range(0, Samples.CAPACITY).toArray());

            assertThat(map.dump().join()).isEmpty();
            map.update(full).join();
            assertThat(map.dump().join()).containsExactlyInAnyOrderElementsOf(full);
            assertThatThrownBy(() -> map.update(entries(99)).join()).hasMessageContaining("refused an update");
            assertThatThrownBy(() -> map.update(List.of(new MapEntry(new byte[2], new byte[8]))).join())
                .hasMessageContaining("keys of 4 bytes");
            assertThatThrownBy(() -> controller.device().map(DAPPER, "list", "lsited").dump().join())
                .hasMessageContaining("no map 'lsited'; its maps are [listed]");
            assertThatThrownBy(() -> controller.device().map(DAPPER, "lost", MAP).dump().join())
                .hasMessageContaining("no program instance 'lost'");
        }
    }

    @ParameterizedTest
    @EnumSource
    void anAddressIsTheSameAsAKeyInADumpAndInAPacket(SwitchKind kind) throws Exception {
        try (TestController controller = new TestController(kind)) {
            controller.declare(DAPPER, blocking(list(1)));
            MapAccess map = controller.device().map(DAPPER, "list", MAP);
            byte[] key = {(byte) 172, 16, 0, 14};

            map.update(List.of(new MapEntry(key, new byte[8]))).join();

            assertThat(controller.edge.forwards(1, packet(14))).isFalse();
            assertThat(map.lookup(List.of(address(15), key)).join()).containsExactly(entry(14, 1));
        }
    }

    @Test
    void batchesLargerThanAMessageAreWrittenReadDeletedAndDrained() throws Exception {
        try (TestController controller = new TestController(SwitchKind.STAGES)) {
            controller.declare(DAPPER, blocking(ProgramInstance.of("list", Samples.program(1, 50_000))));
            MapAccess map = controller.device().map(DAPPER, "list", MAP);
            List<MapEntry> all = IntStream.range(0, 40_000).mapToObj(host -> entry(host, host)).toList();
            List<byte[]> keys = all.stream().map(MapEntry::key).toList();

            map.update(all).join();
            assertThat(map.lookup(keys).join()).isEqualTo(all);
            map.delete(keys.subList(1, keys.size())).join();
            assertThat(map.drain().join()).containsExactly(all.getFirst());
            assertThat(map.dump().join()).isEmpty();
        }
    }

    @ParameterizedTest
    @EnumSource
    void oneSubscriptionIsServedByPushesOrByPolling(SwitchKind kind) throws Exception {
        try (TestController controller = new TestController(kind)) {
            List<MapPush> pushes = new CopyOnWriteArrayList<>();
            controller.device().subscribe(DAPPER, "list", MAP, Duration.ofMillis(20), pushes::add);
            controller.declare(DAPPER, new StageSpec(List.of(list(1, 2)),
                List.of(Rule.named("push").match(UDP).program("list").sendMaps(MAP).pass())));

            controller.edge.forwards(1, packet(2));

            soon().untilAsserted(() -> assertThat(pushes).contains(new MapPush("list", MAP, List.of(entry(2, 1)))));
            assertThat(controller.metrics.text()).contains("oko_pushes_total " + (kind == SwitchKind.UPSTREAM ? 0 : 1));
        }
    }

    @ParameterizedTest
    @EnumSource
    void aSampledPacketComesWithItsRuleAndPort(SwitchKind kind) throws Exception {
        try (TestController controller = new TestController(kind)) {
            CompletableFuture<PacketIn> sample = new CompletableFuture<>();
            controller.device().onPacket(DAPPER, sample::complete);
            controller.declare(DAPPER, Samples.rules(Samples.from(2).toController(128).pass()));

            assertThat(controller.edge.forwards(2, packet(2))).isTrue();

            soon().until(sample::isDone);
            assertThat(sample.join()).usingRecursiveComparison().isEqualTo(new PacketIn("host-2", 2, packet(2), 60));
        }
    }

    @Test
    void aStuckSubscriberHoldsUpNeitherTheChannelNorOthersAndItsLossesAreCounted() throws Exception {
        try (TestController controller = new TestController(SwitchKind.STAGES)) {
            CompletableFuture<Void> release = new CompletableFuture<>();
            AtomicInteger slowGot = new AtomicInteger();
            AtomicInteger quickGot = new AtomicInteger();
            Subscription slow = controller.device().onPacket(DAPPER, packet -> {
                release.join();
                slowGot.incrementAndGet();
            });
            controller.device().onPacket(DAPPER, packet -> quickGot.incrementAndGet());
            controller.declare(DAPPER, Samples.rules(Samples.from(2).toController(128).pass()));

            soon().until(() -> {
                IntStream.range(0, 200).forEach(index -> controller.edge.forwards(1, packet(2)));
                return slow.missed() > 0;
            });
            controller.declare(DAPPER, StageSpec.EMPTY);
            release.complete(null);

            soon().untilAsserted(() -> assertThat(slowGot.get() + slow.missed()).isEqualTo(quickGot.get()));
            assertThat(controller.metrics.text()).contains("oko_subscriber_missed_total " + slow.missed());
        }
    }
}
