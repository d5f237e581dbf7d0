package org.oko.firewall.core.state;

import static org.oko.app.Futures.await;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.zip.CRC32;
import org.oko.bpf.Layout;
import org.oko.firewall.core.stage.Programs;
import org.oko.pipeline.MapEntry;

/**
 * Turns one zone's table into batches for the other switches. Changes go first. With what is left of the rate, a round
 * names every connection again, which makes up for whatever was lost. {@link #next} blocks, and is for one thread at a
 * time.
 */
public final class CopySender {
    /** The pause between the end of a round and the next. */
    public static final Duration ROUND_PAUSE = Duration.ofSeconds(20);

    private static final List<String> QUEUES = List.of("tcp_changes", "flow_changes");
    private static final Layout CHANGE = Programs.map(QUEUES.getFirst()).value();
    private static final int KEY_SIZE = Programs.map(Programs.CONNECTIONS).keySize();
    private static final int MAX_WAITING = 1 << 16;

    private final ZoneMaps maps;
    private final String group;
    private final String sender;
    /** For each queue, how often each changed connection has been handed over. */
    private final List<SequencedMap<ByteBuffer, Integer>> changed =
        List.of(new LinkedHashMap<>(), new LinkedHashMap<>());
    private final Deque<byte[]> unnamed = new ArrayDeque<>();
    private final Deque<Copy> relayed = new ArrayDeque<>();
    private final AtomicBoolean roundWanted = new AtomicBoolean(true);
    private final AtomicBoolean relayWanted = new AtomicBoolean();
    private volatile long origin;
    private boolean isNew = true;
    private boolean inRound;
    private long round;
    private int place;
    private long roundEnded;

    public CopySender(ZoneMaps maps, String group, String sender) {
        this.maps = maps;
        this.group = group;
        this.sender = sender;
    }

    /** Starts a round at once. Any thread may call it. */
    public void startRound() {
        roundWanted.set(true);
    }

    /** The same for a switch that has joined. It gets the copies too: they may be of its own former connections. */
    public void welcome() {
        relayWanted.set(true);
        startRound();
    }

    long origin() {
        return origin;
    }

    /** A batch of at most so many copies, unless there is nothing to say. */
    public Optional<CopyBatch> next(int most, long nowMillis) {
        try {
            return gather(most, nowMillis);
        } catch (RuntimeException e) {
            // What was taken for this batch is lost, so the round must not pass for a whole one.
            startRound();
            throw e;
        }
    }

    private Optional<CopyBatch> gather(int most, long nowMillis) {
        readChanges();
        if (roundWanted.getAndSet(false) || !inRound && Math.abs(nowMillis - roundEnded) >= ROUND_PAUSE.toMillis()) {
            beginRound();
        }
        Map<ByteBuffer, Integer> due = new LinkedHashMap<>();
        for (SequencedMap<ByteBuffer, Integer> waiting : changed) {
            // A tenth of the rate is the round's, so that it ends however much changes.
            while (!waiting.isEmpty() && due.size() < (inRound ? most - most / 10 : most)) {
                Map.Entry<ByteBuffer, Integer> first = waiting.pollFirstEntry();
                due.put(first.getKey(), first.getValue());
            }
        }
        if (due.isEmpty() && !inRound) {
            return Optional.empty();
        }
        List<byte[]> keys = new ArrayList<>(due.keySet().stream().map(ByteBuffer::array).toList());
        while (!unnamed.isEmpty() && keys.size() < most) {
            keys.add(unnamed.remove());
        }
        readOrigin();
        List<Copy> copies = new ArrayList<>();
        for (Connection connection : await(maps.find(keys))) {
            if (connection.isToBeShared()) {
                due.remove(ByteBuffer.wrap(connection.entry().key()));
                copies.add(Copy.of(connection, origin));
            }
        }
        due.forEach((key, handovers) -> copies.add(new Copy(key.array(), new byte[0], handovers)));
        while (!relayed.isEmpty() && copies.size() < most) {
            copies.add(relayed.remove());
        }
        boolean ends = inRound && unnamed.isEmpty() && relayed.isEmpty();
        CopyBatch batch = new CopyBatch(group, maps.zone(), sender, origin, round, place++, ends, isNew, copies);
        isNew = false;
        if (ends) {
            inRound = false;
            roundEnded = nowMillis;
        }
        return Optional.of(batch);
    }

    private void readChanges() {
        for (int queue = 0; queue < QUEUES.size(); queue++) {
            for (MapEntry record : await(maps.map(QUEUES.get(queue)).drain())) {
                if (changed.get(queue).size() < MAX_WAITING) {
                    changed.get(queue).put(ByteBuffer.wrap(Arrays.copyOf(record.value(), KEY_SIZE)),
                        (int) CHANGE.field("handovers").get(record.value()));
                }
            }
        }
    }

    private void beginRound() {
        unnamed.clear();
        await(maps.forEach(connection -> {
            if (connection.isToBeShared()) {
                unnamed.add(connection.entry().key());
            }
        }));
        if (relayWanted.getAndSet(false)) {
            relayed.clear();
            List.of(true, false).forEach(ofTcp -> await(maps.copies(ofTcp).dump(
                part -> part.forEach(entry -> relayed.add(Copy.held(entry.key(), entry.value()))))));
        }
        round = ThreadLocalRandom.current().nextLong();
        place = 0;
        inRound = true;
    }

    private void readOrigin() {
        CRC32 sum = new CRC32();
        sum.update(sender.getBytes(StandardCharsets.UTF_8));
        sum.update(Programs.map(Programs.FURTHER_TALLIES).value().field("born")
            .bytes(await(maps.only(Programs.FURTHER_TALLIES))));
        origin = sum.getValue();
    }
}
