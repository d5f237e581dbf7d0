package org.oko.plugin.odl.mdsal;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import org.eclipse.jdt.annotation.Nullable;
import org.opendaylight.mdsal.dom.api.DOMDataBroker;
import org.opendaylight.mdsal.dom.api.DOMDataTreeCandidate;
import org.opendaylight.raft.spi.CompressionType;
import org.opendaylight.yangtools.concepts.Registration;
import org.opendaylight.yangtools.yang.data.codec.binfmt.DataTreeCandidateInputOutput;
import org.opendaylight.yangtools.yang.data.codec.binfmt.NormalizedNodeDataOutput;
import org.opendaylight.yangtools.yang.data.codec.binfmt.NormalizedNodeStreamVersion;
import org.opendaylight.yangtools.yang.data.tree.spi.DataTreeCandidates;

/**
 * What one commit may take in the journal of controller 11.0.2. An entry over 256 KiB leaves the journal's buffer with
 * a stale limit, on which a later such entry fails, and with it every later write (CONTROLLER-2181).
 *
 * @param compressed whether the journal uses LZ4
 */
public record JournalLimit(boolean compressed) {
    /** Leaves room for the entry's own framing. */
    public static final int MAX_BYTES = 240 << 10;

    /** Writes what an entry would hold. */
    public interface Entry {
        void writeTo(NormalizedNodeDataOutput out) throws IOException;
    }

    private static final class OverBudget extends IOException {
        private static final long serialVersionUID = 1L;
    }

    /** Refuses each commit that is over the limit. It keeps no state, so it is as right on a new leader. */
    public Registration enforce(DOMDataBroker broker) {
        return ConfigValidator.registerForAll(broker, change -> {
            if (bytes(change, MAX_BYTES) > MAX_BYTES) {
                throw new IllegalArgumentException("This change takes more than the " + (MAX_BYTES >> 10) + " KiB"
                    + (compressed ? ", compressed," : "") + " that OpenDaylight's journal bears at once. These take "
                    + "any size: the RPC oko-firewall:commit-policy for a policy, oko-sets:upload-set for addresses, "
                    + "oko:load-program for a program, and 'oko apply' for all config");
            }
        });
    }

    /** As {@link #bytes(Entry, int)}, for a commit. */
    public int bytes(DOMDataTreeCandidate change, int budget) {
        var candidate = DataTreeCandidates.newDataTreeCandidate(change.getRootPath().path(), change.getRootNode());
        return bytes(out -> DataTreeCandidateInputOutput.writeDataTreeCandidate(out, candidate), budget);
    }

    /**
     * No fewer bytes than the entry takes, if those are within the budget, and otherwise one more than the budget. The
     * entry is written once, compressed only if it must be, and given up as soon as it is over.
     */
    public int bytes(Entry entry, int budget) {
        Counter counter = new Counter(budget);
        // The journal cuts an entry into Java's serialization blocks before it compresses, which costs some matches.
        try (var blocks = new ObjectOutputStream(compressed ? new Compressing(counter) : counter);
                var out = NormalizedNodeStreamVersion.current().newDataOutput(blocks)) {
            entry.writeTo(out);
        } catch (OverBudget e) {
            return budget + 1;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return counter.count;
    }

    private static final class Counter extends OutputStream {
        private final int budget;
        private int count;

        Counter(int budget) {
            this.budget = budget;
        }

        @Override
        public void write(int value) throws IOException {
            write(new byte[1], 0, 1);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            count += length;
            if (count > budget) {
                throw new OverBudget();
            }
        }
    }

    /** Nearly every entry is within its budget as it is, and never meets the compressor. */
    private static final class Compressing extends OutputStream {
        private final Counter counter;
        private final ByteArrayOutputStream held = new ByteArrayOutputStream();
        private @Nullable OutputStream lz4;

        Compressing(Counter counter) {
            this.counter = counter;
        }

        @Override
        public void write(int value) throws IOException {
            write(new byte[] {(byte) value}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            if (counter.count > counter.budget) {
                throw new OverBudget();
            }
            OutputStream out = lz4;
            if (out == null && held.size() + length > counter.budget) {
                out = CompressionType.LZ4.encodeOutput(counter);
                lz4 = out;
                held.writeTo(out);
            }
            (out == null ? held : out).write(bytes, offset, length);
        }

        @Override
        public void close() throws IOException {
            OutputStream out = lz4;
            if (out == null) {
                held.writeTo(counter);
            } else if (counter.count <= counter.budget) {
                out.close();
            }
        }
    }
}
