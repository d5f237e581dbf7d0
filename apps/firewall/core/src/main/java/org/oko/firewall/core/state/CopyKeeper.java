package org.oko.firewall.core.state;

import static org.oko.app.Futures.await;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.oko.firewall.core.policy.Timeout;
import org.oko.firewall.core.policy.Tracking;
import org.oko.pipeline.MapEntry;

/** Keeps the other switches' copies in one zone of a switch. Its methods block. */
public final class CopyKeeper {
    /** A flow's copy is renewed by each round, so it must outlast the pause between two. */
    private static final long RENEWAL_SECONDS = 3 * CopySender.ROUND_PAUSE.toSeconds();

    /** A round of which every batch so far has arrived. */
    private record Followed(long round, int next, long sinceSeconds) {
    }

    private final ZoneMaps maps;
    private final Tracking tracking;
    private final CopySender own;
    private final Map<String, Followed> rounds = new HashMap<>();
    private volatile long held;

    public CopyKeeper(ZoneMaps maps, Tracking tracking, CopySender own) {
        this.maps = maps;
        this.tracking = tracking;
        this.own = own;
    }

    /** How many copies the switch held when they were last counted. */
    public long held() {
        return held;
    }

    public synchronized void take(CopyBatch batch, long nowMillis) {
        long now = nowMillis / 1000;
        if (batch.isNew()) {
            own.welcome();
        }
        Followed before = rounds.remove(batch.sender());
        Followed followed = batch.place() == 0 ? new Followed(batch.round(), 0, now) : before;
        boolean whole = followed != null && followed.round == batch.round() && followed.next == batch.place();
        try {
            write(batch.copies(), now);
        } catch (RuntimeException e) {
            // The map may be full of what the sweep would remove, and no round would ever be whole again.
            whole = false;
            throw e;
        } finally {
            if (batch.endsRound()) {
                long since = whole ? followed.sinceSeconds : 0;
                sweep(now, copy -> copy.origin() == batch.origin() && copy.heard() < since);
            }
        }
        if (whole && !batch.endsRound()) {
            rounds.put(batch.sender(), new Followed(followed.round, followed.next + 1, followed.sinceSeconds));
        }
    }

    /** Removes the copies that nobody has renewed for as long as their connections would have lived. */
    public synchronized void expire(long nowMillis) {
        sweep(nowMillis / 1000, copy -> false);
    }

    private void write(List<Copy> copies, long now) {
        Map<ByteBuffer, Connection> known = await(maps.find(copies.stream().map(Copy::key).toList())).stream()
            .collect(Collectors.toMap(each -> ByteBuffer.wrap(each.entry().key()), each -> each, (one, twin) -> one));
        List<Connection> outdated = new ArrayList<>();
        List<Copy> current = new ArrayList<>();
        for (Copy copy : copies) {
            Connection here = known.remove(ByteBuffer.wrap(copy.key()));
            int lead = here == null ? 0 : copy.leadOver(here);
            if (lead > 0) {
                outdated.add(here);
            }
            if (lead >= 0 && !(copy.lives() && copy.origin() == own.origin())) {
                current.add(copy);
            }
        }
        for (boolean ofTcp : List.of(true, false)) {
            List<Copy> part = current.stream().filter(copy -> Connection.isTcp(copy.key()) == ofTcp).toList();
            delete(ofTcp, part.stream().filter(copy -> !copy.lives()).map(Copy::key).toList());
            List<MapEntry> living =
                part.stream().filter(Copy::lives).map(copy -> new MapEntry(copy.key(), copy.heardAt(now))).toList();
            if (!living.isEmpty()) {
                await(maps.copies(ofTcp).update(living));
            }
        }
        // Their numbers are stale. If the traffic comes back, the copy that now stands takes their place.
        await(maps.kill(outdated));
    }

    private void sweep(long now, Predicate<Copy> ended) {
        long left = 0;
        for (boolean ofTcp : List.of(true, false)) {
            long lifetime = RENEWAL_SECONDS
                + tracking.timeouts().get(ofTcp ? Timeout.TCP_ESTABLISHED : Timeout.UDP_STREAM);
            List<Copy> all = await(maps.copies(ofTcp).dump()).stream()
                .map(entry -> Copy.held(entry.key(), entry.value())).toList();
            List<byte[]> gone =
                all.stream().filter(ended.or(copy -> now - copy.heard() > lifetime)).map(Copy::key).toList();
            delete(ofTcp, gone);
            left += all.size() - gone.size();
        }
        held = left;
    }

    private void delete(boolean ofTcp, List<byte[]> keys) {
        if (!keys.isEmpty()) {
            await(maps.copies(ofTcp).delete(keys));
        }
    }
}
