package org.oko.bpf.upstream;

import org.eclipse.jdt.annotation.Nullable;
import org.oko.bpf.BpfObject;
import org.oko.bpf.Finding;

/** Upstream would refuse the object. The message is the one in its log. */
final class Rejection extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final int pc;
    private final String cure;

    Rejection(int pc, String logged, String cure) {
        super(logged, null, false, false);
        this.pc = pc;
        this.cure = cure;
    }

    static Rejection at(int pc, String problem, String cure) {
        return new Rejection(pc, problem + " at PC " + pc, cure);
    }

    Finding finding(@Nullable BpfObject object) {
        String problem = "upstream Oko refuses it: " + getMessage();
        return object == null ? new Finding(pc, "", null, problem, cure) : Finding.at(object, pc, problem, cure);
    }
}
