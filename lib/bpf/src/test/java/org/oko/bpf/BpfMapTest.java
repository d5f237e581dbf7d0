package org.oko.bpf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.oko.bpf.map.Bytes;
import org.oko.bpf.map.Lookup3;

class BpfMapTest {
    private final AtomicLong now = new AtomicLong();

    private BpfMap map(MapType type, int keySize, int entries) {
        return BpfMap.create(new MapDef("m", type, keySize, 8, entries, 3), now::get);
    }

    private static byte[] number(long value) {
        return ByteBuffer.allocate(8).order(ByteOrder.LITTLE_ENDIAN).putLong(value).array();
    }

    private static long number(byte[] bytes) {
        return Bytes.get(bytes, 0, 8);
    }

    @Test
    void aHashMapBehavesLikeTheJdksUpToItsLimit() {
        BpfMap map = map(MapType.HASH, 8, 300);
        Map<Long, Long> model = new HashMap<>();
        Random random = new Random(1);
        for (long step = 0; step < 50_000; step++) {
            long key = random.nextInt(500);
            if (random.nextInt(3) == 0) {
                assertThat(map.delete(number(key))).isEqualTo(model.remove(key) == null ? BpfMap.ABSENT : BpfMap.OK);
            } else if (model.size() < 300 || model.containsKey(key)) {
                assertThat(map.update(number(key), number(step))).isZero();
                model.put(key, step);
            } else {
                assertThat(map.update(number(key), number(step))).isEqualTo(BpfMap.FULL);
            }
        }
        Map<Long, Long> scanned = new HashMap<>();
        for (int cursor = 0; cursor >= 0;) {
            cursor = map.scan(cursor, 7, (key, value) -> assertThat(scanned.put(number(key), number(value))).isNull());
        }
        assertThat(scanned).isEqualTo(model).hasSize(map.size());
    }

    @Test
    void anExpiringMapReusesTheRoomOfExpiredEntriesAndNeverEvictsLiveOnes() {
        BpfMap map = map(MapType.EXPIRING_HASH, 8, 1000);
        for (int key = 0; key < 1000; key++) {
            map.update(number(key), number(key == 900 ? 5 : -1));
        }
        assertThat(map.update(number(1000), number(-1))).isEqualTo(BpfMap.FULL);
        assertThat(map.lookup(number(900))).isNotNull();
        now.set(2_000_000_000L);
        assertThat(map.lookup(number(900))).isNull();
        assertThat(map.update(number(1000), number(-1))).isZero();
        assertThat(map.update(number(1001), number(-1))).isEqualTo(BpfMap.FULL);
        assertThat(map.size()).isEqualTo(1000);
    }

    @Test
    void aQueueKeepsItsOrderRefusesWhenFullAndIsEmptiedByADrain() {
        BpfMap queue = map(MapType.QUEUE, 0, 40);
        assertThat(LongStream.range(0, 42).filter(record -> queue.add(number(record)) == BpfMap.FULL))
            .containsExactly(40L, 41L);
        List<Long> records = new ArrayList<>();
        queue.drain((key, value) -> records.add(number(value)));
        assertThat(records).isEqualTo(LongStream.range(0, 40).boxed().toList());
        assertThat(queue.size()).isZero();
    }

    @Test
    void anArrayHasEveryIndexBelowItsSize() {
        BpfMap array = map(MapType.ARRAY, 8, 2);
        assertThat(array.lookup(number(1))).isEqualTo(number(0));
        assertThat(array.lookup(number(1L << 32))).isNull();
        assertThat(array.update(number(-1), number(0))).isEqualTo(BpfMap.OUT_OF_RANGE);
        assertThat(array.delete(number(0))).isEqualTo(BpfMap.UNSUPPORTED);
        assertThatThrownBy(() -> array.lookup(new byte[4])).hasMessage("a key of map 'm' has 8 bytes, not 4");
    }

    @Test
    void sketchesNeverUnderestimateAndSeldomOverestimate() {
        BpfMap counts = map(MapType.COUNT_MIN, 8, 2048);
        BpfMap bloom = map(MapType.BLOOM_FILTER, 8, 256);
        for (int item = 0; item < 100; item++) {
            for (int time = 0; time <= item; time++) {
                counts.add(number(item));
            }
            bloom.add(number(item));
        }
        assertThat(IntStream.range(0, 100)).allMatch(item -> number(counts.lookup(number(item))) > item
            && number(bloom.lookup(number(item))) == 1);
        assertThat(IntStream.range(100, 1100).filter(item -> number(counts.lookup(number(item))) > 0
            || number(bloom.lookup(number(item))) > 0)).hasSizeLessThan(20);
    }

    @Test
    void theHashGivesJenkinssPublishedValues() {
        byte[] text = "Four score and seven years ago".getBytes(StandardCharsets.US_ASCII);
        assertThat(Lookup3.hash(text, 0, text.length)).isEqualTo(0xce7226e6_17770551L);
        assertThat(Lookup3.hash(text, 0, 0)).isEqualTo(0xdeadbeef_deadbeefL);
    }

    @Test
    void aDefinitionPastALimitIsRefusedByName() {
        assertThatThrownBy(() -> map(MapType.HASH, 8, -1)).hasMessageContaining("map 'm': the number of entries");
        assertThatThrownBy(() -> map(MapType.ARRAY, 4, 1)).hasMessageContaining("key size is 4 but must be 8");
    }
}
