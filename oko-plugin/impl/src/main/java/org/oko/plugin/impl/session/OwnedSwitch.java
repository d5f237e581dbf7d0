package org.oko.plugin.impl.session;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.plugin.api.SwitchId;
import org.oko.plugin.api.SwitchStatus;
import org.oko.plugin.api.SwitchStatus.State;

/** One switch of any kind that this node owns. Changed under the {@link Fleet}'s lock. */
final class OwnedSwitch {
    final SwitchId id;
    final String address;
    /** Only on the Oko port. */
    @Nullable Channel channel;
    /** Only for an Oko switch there. Network threads read it. */
    volatile @Nullable Session session;

    /** The host of another switch that was refused for having this one's id, or empty, and when it last tried. */
    String duplicate = "";
    Instant duplicateSeen = Instant.MIN;

    private State state = State.PROBING;
    private String detail = "connected, and not yet identified";
    private Instant since;

    OwnedSwitch(SwitchId id, String address, Instant now) {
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
        String trouble = Stream.of(ready.agenda().obstacle(), ready.agenda().health().warning(),
                duplicate.isEmpty() ? "" : "another switch, at " + duplicate + ", has the same datapath id and is "
                    + "refused; give one of them another id")
            .filter(text -> !text.isEmpty()).collect(Collectors.joining("; "));
        return new SwitchStatus(id, state, trouble.isEmpty() ? detail : trouble, address, member, since,
            ready.capabilities(), ready.programRulesLeft(), ready.stages(), ready.programsInForce());
    }
}
