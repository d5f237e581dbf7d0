package org.oko.plugin.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.NoSuchElementException;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.oko.plugin.api.BulkId;
import org.oko.plugin.api.BulkStore;
import org.oko.plugin.odl.mdsal.JournalLimit;
import org.opendaylight.mdsal.common.api.LogicalDatastoreType;

class BulkStoreTest {
    private static final String STORE = "oko-bulk:bulk";

    private final TestCluster cluster = new TestCluster(new JournalLimit(false));
    private TestNode leader;
    private TestNode follower;

    @BeforeEach
    void start(@TempDir Path folder) {
        leader = cluster.node("a", folder);
        follower = cluster.node("b", folder);
    }

    @AfterEach
    void stop() {
        cluster.close();
    }

    private static byte[] noise(int size) {
        byte[] bytes = new byte[size];
        new Random(size).nextBytes(bytes);
        return bytes;
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 65_535, 65_536, 65_537, 5 << 20})
    void contentOfAnySizeGoesThroughAnUncompressedJournalAndIsStoredOnce(int size) {
        for (byte[] content : new byte[][] {noise(size), new byte[size]}) {
            BulkId id = follower.host.bulk().put(content);
            assertThat(leader.host.bulk().put(content)).isEqualTo(id);
            assertThat(leader.host.bulk().get(id)).isEqualTo(content);
        }
        assertThat(cluster.config(STORE).path("content")).hasSize(size == 0 ? 1 : 2);
    }

    @Test
    void contentThatNothingNamesGoesAfterItsGraceWhichAnotherPutStartsAnew() {
        BulkStore store = follower.host.bulk();
        BulkId old = store.put(noise(100_000));
        BulkId renewed = store.put(noise(200_000));
        leader.host.tidyBulk();
        leader.host.tidyBulk();
        assertThat(store.get(old)).hasSize(100_000);

        cluster.skip(BulkStore.GRACE);
        leader.host.tidyBulk();
        store.put(noise(200_000));
        leader.host.tidyBulk();

        assertThatThrownBy(() -> store.get(old)).isInstanceOf(NoSuchElementException.class);
        assertThat(store.get(renewed)).isEqualTo(noise(200_000));
    }

    @Test
    void aPlainWriteCannotHarmContent() {
        BulkId id = leader.host.bulk().put(noise(100_000));
        assertThatThrownBy(() -> cluster.delete(LogicalDatastoreType.CONFIGURATION, STORE))
            .hasMessageContaining(id + " is in use");
        assertThatThrownBy(() -> cluster.patch(STORE, "{'content':[{'id':'" + id + "','piece':[{'number':1,"
            + "'data':'AAAA'}]}]}")).hasMessageContaining("is in use");
        assertThat(leader.host.bulk().get(id)).isEqualTo(noise(100_000));
    }

    @Test
    void aPutFinishesWhatACrashLeftAndForgedContentIsNeverReturned() {
        byte[] content = noise(100_000);
        BulkId id = BulkId.of(content);
        cluster.put(STORE, "{'content':[{'id':'" + id + "','size':100000,'piece':[{'number':0,'data':'AAAA'}]},"
            + "{'id':'" + BulkId.of(noise(1)) + "','size':1,'piece':[{'number':0,'data':'eJxLBAAAYgBi'}]}]}");
        assertThatThrownBy(() -> leader.host.bulk().get(id)).isInstanceOf(NoSuchElementException.class);
        assertThat(leader.host.bulk().get(leader.host.bulk().put(content))).isEqualTo(content);
        assertThatThrownBy(() -> leader.host.bulk().get(BulkId.of(noise(1)))).hasMessageContaining("another hash");
    }

    @Test
    void contentOverTheLimitIsRefusedWithTheLimit() {
        assertThatThrownBy(() -> leader.host.bulk().put(new byte[BulkStore.MAX_BYTES + 1]))
            .isInstanceOf(IllegalArgumentException.class).hasMessageContaining("at most 128 MiB");
        assertThat(cluster.config(STORE).isMissingNode()).isTrue();
    }
}
