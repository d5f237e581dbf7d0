package org.oko.plugin.web.access;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/**
 * The threads and the memory that the requests of one role may hold at once, so that no role can shut out another. A
 * body is charged as it arrives, never as it is announced, and its first chunk is free: a small request needs no room.
 */
final class Room {
    private static final int CHUNK = 64 << 10;
    private static final int PATIENCE_SECONDS = 2;

    private final int maxRequests;
    private final int maxRequestsOfAUser;
    private final Semaphore bytes;
    private final Map<String, Integer> requests = new HashMap<>();

    Room(int maxRequests, int maxRequestsOfAUser, int maxBytes) {
        this.maxRequests = maxRequests;
        this.maxRequestsOfAUser = maxRequestsOfAUser;
        bytes = new Semaphore(maxBytes);
    }

    /** Empty if there are too many requests already. It does not wait, because waiting takes a thread too. */
    synchronized Optional<Stay> enter(String user) {
        if (requests.getOrDefault(user, 0) >= maxRequestsOfAUser || requests() >= maxRequests) {
            return Optional.empty();
        }
        requests.merge(user, 1, Integer::sum);
        return Optional.of(new Stay(user));
    }

    synchronized int requests() {
        return requests.values().stream().mapToInt(Integer::intValue).sum();
    }

    private synchronized void leave(String user) {
        requests.computeIfPresent(user, (same, count) -> count == 1 ? null : count - 1);
    }

    /** One request. */
    final class Stay implements AutoCloseable {
        private final String user;
        private int charged;

        private Stay(String user) {
            this.user = user;
        }

        /** Reads to the end, or to just past the limit. Empty if the room fills up first. */
        Optional<byte[]> read(InputStream body, int limit) throws IOException {
            List<byte[]> chunks = new ArrayList<>();
            int size = 0;
            for (byte[] chunk; size <= limit && (chunk = body.readNBytes(CHUNK)).length > 0; size += chunk.length) {
                if (size > 0 && !charge(chunk.length)) {
                    return Optional.empty();
                }
                chunks.add(chunk);
            }
            ByteBuffer whole = ByteBuffer.allocate(size);
            chunks.forEach(whole::put);
            return Optional.of(whole.array());
        }

        private boolean charge(int amount) {
            try {
                boolean granted = bytes.tryAcquire(amount, PATIENCE_SECONDS, TimeUnit.SECONDS);
                charged += granted ? amount : 0;
                return granted;
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                return false;
            }
        }

        @Override
        public void close() {
            bytes.release(charged);
            leave(user);
        }
    }
}
