package org.oko.bpf;

import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.Supplier;
import org.oko.bpf.verify.Proof;

/** One program is often loaded many times, for each service or switch, and its proof can take a second. */
final class RecentProofs {
    private static final int KEPT = 48;
    private static final int LONGEST_KEPT = 8192;
    private static final LinkedHashMap<Subject, Proof> PROOFS = new LinkedHashMap<>(KEPT, 1, true);

    /** All that a proof rests on. */
    private record Subject(List<Insn> code, List<MapDef> maps, ByteBuffer data, boolean guardedReads) {
    }

    private RecentProofs() {
    }

    static Proof of(BpfObject object, Supplier<Proof> prove) {
        if (object.code().size() > LONGEST_KEPT) {
            return prove.get();
        }
        var subject = new Subject(object.code(), object.maps(), ByteBuffer.wrap(object.data().bytes().clone()),
            object.guardedReads());
        synchronized (PROOFS) {
            Proof known = PROOFS.get(subject);
            if (known != null) {
                return known;
            }
        }
        Proof proof = prove.get();
        synchronized (PROOFS) {
            PROOFS.put(subject, proof);
            if (PROOFS.size() > KEPT) {
                PROOFS.pollFirstEntry();
            }
        }
        return proof;
    }
}
