package org.oko.plugin.impl.session;

import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.IntSupplier;
import org.oko.pipeline.Capabilities.Feature;
import org.oko.pipeline.Match;
import org.oko.plugin.api.SwitchException;
import org.oko.plugin.impl.reconcile.Cookie;
import org.oko.plugin.impl.reconcile.Profile;
import org.oko.plugin.impl.reconcile.Snapshot;
import org.oko.plugin.impl.reconcile.Tables;
import org.oko.plugin.openflow.wire.FlowMod;
import org.oko.plugin.openflow.wire.Oxm;
import org.oko.plugin.openflow.wire.Reply;

/**
 * Picks program ids that are free on one switch. Upstream Oko has no list of programs and no unload, and an id that is
 * loaded twice resolves to either copy. So there the switch itself is asked about each id, which needs no stored
 * counter and so survives restarts, restored backups and programs that others have loaded.
 */
final class ProgramIds {
    private static final int MAX_ID = 0xffff;
    private static final int MAX_PROBES = 200;

    private final Channel channel;
    private final Profile profile;
    /** Ids roll on, so that a late push of an unloaded program is never taken for its successor's. */
    private int last;

    ProgramIds(Channel channel, Profile profile) {
        this.channel = channel;
        this.profile = profile;
    }

    /** Ids for one plan. */
    IntSupplier freeIn(Snapshot snapshot) {
        Set<Integer> taken = new HashSet<>(snapshot.programs().stream().map(Reply.Program::id).toList());
        return () -> profile.has(Feature.UNLOAD) ? nextUnlisted(taken) : nextUnloaded(taken);
    }

    /** Ids for a dry run. No program has them, and finding them sends nothing. */
    static IntSupplier imaginary() {
        int[] next = {MAX_ID};
        return () -> ++next[0];
    }

    private int nextUnlisted(Set<Integer> taken) {
        for (int tries = 0; tries < MAX_ID; tries++) {
            last = last % MAX_ID + 1;
            if (taken.add(last)) {
                return last;
            }
        }
        throw exhausted();
    }

    private int nextUnloaded(Set<Integer> taken) {
        for (int tries = 0; tries < MAX_PROBES; tries++) {
            int id = ThreadLocalRandom.current().nextInt(1, MAX_ID + 1);
            if (taken.add(id) && !isLoaded(id)) {
                return id;
            }
        }
        throw exhausted();
    }

    /** The switch refuses a rule that names an unknown program, and changes nothing then. */
    boolean isLoaded(int id) {
        byte[] match = Oxm.encode(Match.ANY.metadata(-1L, -1L));
        long cookie = new Cookie(Cookie.FORWARDING, Cookie.Kind.PROGRAM_NOTE, 0).bits();
        Optional<Channel.Refused> refused = channel.send(Batch.of("a test of a program id",
            FlowMod.add(cookie, Tables.NOTES, id, 1, id, match, new byte[0]))).outcome(reply -> { });
        if (refused.isEmpty()) {
            channel.run(Batch.of("the removal of a test rule", FlowMod.deleteStrict(Tables.NOTES, id, match)));
        }
        return refused.isEmpty();
    }

    private static SwitchException exhausted() {
        return new SwitchException(SwitchException.Reason.REFUSED, "the switch has no free program id; restart it");
    }
}
