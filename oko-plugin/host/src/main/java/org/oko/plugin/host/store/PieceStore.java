package org.oko.plugin.host.store;

import static org.oko.plugin.host.store.Backend.CONFIG;
import static org.oko.plugin.host.store.Contents.PIECE_BYTES;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.Set;
import java.util.zip.DataFormatException;
import java.util.zip.Deflater;
import java.util.zip.Inflater;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.app.Futures;
import org.oko.plugin.api.BulkId;
import org.oko.plugin.api.BulkStore;
import org.oko.plugin.host.store.Contents.Content;
import org.opendaylight.yangtools.yang.data.api.schema.ContainerNode;
import org.opendaylight.yangtools.yang.data.api.schema.MapEntryNode;
import org.opendaylight.yangtools.yang.data.api.schema.NormalizedNode;

/**
 * The {@link BulkStore} in the config datastore, the one place that is both durable and replicated. Each piece is
 * compressed by itself, so a put can finish what another node began.
 */
final class PieceStore implements BulkStore {
    /** Deflate may add a few bytes to what it cannot compress. */
    private static final int COMMIT_BYTES = PIECE_BYTES + 1024;

    private final Backend backend;
    /** This node's replica, which may lag. It spares a follower from fetching what it has. */
    private volatile Contents local = new Contents(null);

    PieceStore(Backend backend) {
        this.backend = backend;
    }

    void changed(@Nullable NormalizedNode container) {
        local = new Contents(container);
    }

    Contents local() {
        return local;
    }

    @Override
    public BulkId put(byte[] content) {
        BulkId id = BulkId.of(content);
        store(id, content, Set.of());
        backend.awaitDurable();
        return id;
    }

    /** As {@link #put} without the barrier, for content that keeps other content alive. */
    void store(BulkId id, byte[] content, Set<BulkId> needs) {
        if (content.length > MAX_BYTES) {
            throw new IllegalArgumentException("This takes " + Math.ceilDiv(content.length, 1 << 20)
                + " MiB, and the bulk store takes at most " + (MAX_BYTES >> 20) + " MiB in one");
        }
        // The header starts the grace period anew. Only after it can the pieces be trusted to stay.
        if (local.has(id)) {
            merge(Contents.header(id, content.length, needs, backend.clock().instant()));
            var last = Contents.path(id, Contents.pieceCount(content.length) - 1);
            if (backend.reading(transaction -> Futures.await(transaction.exists(CONFIG, last)))) {
                return;
            }
        }
        List<byte[]> pieces = compress(content);
        requireRoom(pieces.stream().mapToLong(piece -> piece.length).sum());
        merge(Contents.header(id, content.length, needs, backend.clock().instant()));
        Map<Integer, byte[]> batch = new HashMap<>();
        int bytes = 0;
        for (int number = 0; number < pieces.size(); number++) {
            if (bytes + pieces.get(number).length > COMMIT_BYTES) {
                merge(Contents.pieces(id, batch));
                batch.clear();
                bytes = 0;
            }
            batch.put(number, pieces.get(number));
            bytes += pieces.get(number).length;
        }
        merge(Contents.pieces(id, batch));
    }

    @Override
    public byte[] get(BulkId id) {
        Content content = local.find(id).filter(Content::isComplete).or(() -> fetch(id).filter(Content::isComplete))
            .orElseThrow(() -> new NoSuchElementException(id + " is not in the bulk store"));
        byte[] bytes = new byte[content.size()];
        Inflater inflater = new Inflater();
        try {
            for (int start = 0; start < bytes.length; start += PIECE_BYTES) {
                inflater.reset();
                inflater.setInput(content.piece(start / PIECE_BYTES));
                inflater.inflate(bytes, start, Math.min(PIECE_BYTES, bytes.length - start));
            }
        } catch (DataFormatException e) {
            throw new IllegalStateException(id + " is damaged: " + e.getMessage(), e);
        } finally {
            inflater.end();
        }
        if (!BulkId.of(bytes).equals(id)) {
            throw new IllegalStateException(id + " is damaged: its pieces have another hash");
        }
        return bytes;
    }

    /** The {@link BulkGuard} refuses this for content that is in use. */
    void delete(BulkId id) {
        backend.commit(transaction -> {
            transaction.delete(CONFIG, Contents.path(id));
            return id;
        });
    }

    private Optional<Content> fetch(BulkId id) {
        return backend.reading(transaction -> Optional.ofNullable(Backend.read(transaction, Contents.path(id))))
            .map(entry -> new Content((MapEntryNode) entry));
    }

    private void requireRoom(long bytes) {
        long taken = local.all().stream().mapToLong(Content::storedBytes).sum();
        if (taken + bytes > MAX_TOTAL_BYTES) {
            throw new IllegalArgumentException("The bulk store is full: it holds " + (taken >> 20) + " of "
                + (MAX_TOTAL_BYTES >> 20) + " MiB, and this needs " + Math.ceilDiv(bytes, 1 << 20) + " more. What the "
                + "config no longer names is freed about " + GRACE.toMinutes() + " minutes after it was stored");
        }
    }

    private void merge(ContainerNode part) {
        backend.commit(transaction -> {
            transaction.merge(CONFIG, Contents.PATH, part);
            return part;
        });
    }

    private static List<byte[]> compress(byte[] content) {
        List<byte[]> pieces = new ArrayList<>();
        byte[] buffer = new byte[COMMIT_BYTES];
        Deflater deflater = new Deflater(Deflater.BEST_SPEED);
        try {
            for (int number = 0; number < Contents.pieceCount(content.length); number++) {
                int start = number * PIECE_BYTES;
                deflater.reset();
                deflater.setInput(content, start, Math.min(PIECE_BYTES, content.length - start));
                deflater.finish();
                int length = 0;
                while (!deflater.finished()) {
                    length += deflater.deflate(buffer, length, buffer.length - length);
                }
                pieces.add(Arrays.copyOf(buffer, length));
            }
        } finally {
            deflater.end();
        }
        return pieces;
    }
}
