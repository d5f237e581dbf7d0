package org.oko.bpf.verify;

import org.oko.bpf.Contents;
import org.oko.bpf.Finding;

/** Why the instruction at hand is unsafe. */
final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final String cure;

    Refusal(String problem, String cure) {
        super(problem, null, false, false);
        this.cure = cure;
    }

    Finding at(Contents object, int pc) {
        return Finding.at(object, pc, getMessage(), cure);
    }
}
