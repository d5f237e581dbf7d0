package org.oko.bpf;

import java.util.List;
import org.oko.bpf.upstream.UpstreamSwitch;

/** Decides whether a program may run, and makes objects fit for a target. */
public final class Verifier {
    private Verifier() {
    }

    /** Whether the program is safe: it ends, and touches only memory that is its own. */
    public static Verdict verify(BpfObject object) {
        return object.verdict();
    }

    /** Whether the target's switch would load these bytes as they are. Any input gets a verdict. */
    public static Verdict verify(byte[] elf, Target target) {
        try {
            return target == Target.UPSTREAM ? UpstreamSwitch.predict(elf) : verify(BpfObject.parse(elf));
        } catch (RefusedException e) {
            return e.verdict();
        } catch (BpfException e) {
            return new Verdict(Finding.of(e.getMessage(), ""), List.of());
        }
    }

    /**
     * Verifies a program and returns the object to send to the target. For upstream that has the length prologue and
     * the work-arounds, and is known to load within the budget and not to crash the switch. Preparing twice changes
     * nothing.
     *
     * @throws RefusedException if there is no such object
     */
    public static BpfObject prepare(BpfObject object, Target target) {
        object.proof();
        return target == Target.UPSTREAM ? UpstreamSwitch.prepare(object) : object.compact();
    }
}
