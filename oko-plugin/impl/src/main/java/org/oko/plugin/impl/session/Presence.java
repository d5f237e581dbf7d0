package org.oko.plugin.impl.session;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.plugin.api.SwitchId;
import org.oko.plugin.api.SwitchStatus;
import org.oko.plugin.api.SwitchStatus.State;

/** One switch of any kind that this node owns. Changed under the {@link Fleet}'s lock. */
final class Presence {
    final SwitchId id;
    final String address;
    /** Only on the Oko port. */
    @Nullable Channel channel;
    /** Only for an Oko switch there. Network threads read it. */
    volatile @Nullable Session session;

    private State state = State.PROBING;
    private String detail = "connected, and not yet identified";
    private Instant since;

    Presence(SwitchId id, String address, Instant now) {
        this.id = id;
        this.address = address;
        since = now;
    }

    State state() {
        return state;
    }

    void become(State newState, String newDetail, Instant now) {
        state = newState;
        detail = newDetail;
        since = now;
    }

    SwitchStatus status(String member) {
        Session ready = session;
        if (ready == null || state != State.READY) {
            return new SwitchStatus(id, state, detail, address, member, since, null, OptionalInt.empty(), Map.of(),
                List.of());
        }
        String obstacle = ready.agenda().obstacle();
        return new SwitchStatus(id, state, obstacle.isEmpty() ? detail : obstacle, address, member, since,
            ready.capabilities(), ready.programRulesLeft(), ready.stages(), ready.programsInForce());
    }
}
