package org.oko.plugin.odl.mdsal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Random;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.opendaylight.controller.cluster.access.concepts.ClientIdentifier;
import org.opendaylight.controller.cluster.access.concepts.FrontendIdentifier;
import org.opendaylight.controller.cluster.access.concepts.FrontendType;
import org.opendaylight.controller.cluster.access.concepts.LocalHistoryIdentifier;
import org.opendaylight.controller.cluster.access.concepts.MemberName;
import org.opendaylight.controller.cluster.access.concepts.TransactionIdentifier;
import org.opendaylight.controller.cluster.datastore.persisted.CommitTransactionPayload;
import org.opendaylight.controller.cluster.raft.spi.DefaultLogEntry;
import org.opendaylight.controller.cluster.raft.spi.EntryJournalV1;
import org.opendaylight.raft.spi.CompressionType;
import org.opendaylight.yangtools.yang.common.QName;
import org.opendaylight.yangtools.yang.data.api.YangInstanceIdentifier;
import org.opendaylight.yangtools.yang.data.api.YangInstanceIdentifier.NodeIdentifier;
import org.opendaylight.yangtools.yang.data.codec.binfmt.DataTreeCandidateInputOutput;
import org.opendaylight.yangtools.yang.data.spi.node.ImmutableNodes;
import org.opendaylight.yangtools.yang.data.tree.api.DataTreeCandidate;
import org.opendaylight.yangtools.yang.data.tree.spi.DataTreeCandidates;

/** Against OpenDaylight's own journal. */
class JournalLimitTest {
    private static final NodeIdentifier LIST = new NodeIdentifier(QName.create("urn:example", "list"));
    private static final TransactionIdentifier TRANSACTION = new TransactionIdentifier(new LocalHistoryIdentifier(
        ClientIdentifier.create(FrontendIdentifier.create(MemberName.forName("member-1"),
            FrontendType.forName("datastore-config")), 0), 0), 0);

    private static DataTreeCandidate change(int values, int padding) {
        var list = ImmutableNodes.<String>newSystemLeafSetBuilder().withNodeIdentifier(LIST);
        new Random(1).ints(values).forEach(value -> list.withChildValue("x".repeat(padding) + value));
        return DataTreeCandidates.fromNormalizedNode(YangInstanceIdentifier.of(LIST), list.build());
    }

    @ParameterizedTest
    @CsvSource({"false,0", "true,0", "true,200", "true,1500"})
    void theLargestChangeWithinTheLimitNearlyFillsAnInlineEntry(boolean compressed, int padding, @TempDir Path folder)
            throws IOException {
        JournalLimit limit = new JournalLimit(compressed);
        int values = 0;
        for (int step = 1 << 14; step >= 128; step /= 2) {
            DataTreeCandidate change = change(values + step, padding);
            if (limit.bytes(out -> DataTreeCandidateInputOutput.writeDataTreeCandidate(out, change),
                    JournalLimit.MAX_BYTES) <= JournalLimit.MAX_BYTES) {
                values += step;
            }
        }
        try (var journal =
                new EntryJournalV1("test", folder, compressed ? CompressionType.LZ4 : CompressionType.NONE, true)) {
            assertThat(journal.appendEntry(new DefaultLogEntry(1, 1,
                CommitTransactionPayload.create(TRANSACTION, change(values, padding)))))
                .isBetween(230L << 10, 250L << 10);
        }
    }
}
