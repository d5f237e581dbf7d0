package org.oko.compiler.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.oko.bpf.BpfMap;
import org.oko.bpf.BpfObject;
import org.oko.bpf.Program;
import org.oko.bpf.Target;
import org.oko.bpf.Verifier;
import org.oko.compiler.core.Compiler.Backend;
import org.oko.p0f.Fingerprint;

/** A compiled set, loaded from its ELF bytes and running in the interpreter. */
final class Matcher {
    final AtomicLong clock = new AtomicLong(1_700_000_000_000_000_000L);
    private final SignatureSet set;
    private final String name;
    private final Program program;
    private final long[] expected;

    Matcher(SignatureSet set, Target target, Backend backend) throws CompileException {
        this.set = set;
        name = backend + " for " + target;
        byte[] elf = new Compiler().compile(set, target, backend).object().elf();
        assertThat(Verifier.verify(elf, target).refusal()).isNull();
        BpfObject object = BpfObject.parse(elf);
        program = Program.interpret(object, Program.createMaps(object, clock::get), clock::get);
        expected = new long[set.rules().size()];
    }

    boolean matches(byte[] frame) {
        return program.run(frame, 0, frame.length) == 1;
    }

    long counter(int rule, String field) {
        if (program.maps().isEmpty()) {
            return 0;
        }
        BpfMap hits = program.map("hits");
        byte[] value = hits.lookup(hits.def().key().fromText("signature=" + rule));
        return value == null ? 0 : hits.def().value().field(field).get(value);
    }

    /** Holds verdicts and counters to what lib/p0f says of the frames, and returns how many matched. */
    int check(List<byte[]> frames) {
        int matched = 0;
        for (byte[] frame : frames) {
            Optional<Fingerprint> packet = Fingerprint.of(frame).filter(seen -> seen.synAck() == set.synAck());
            int rule = IntStream.range(0, expected.length)
                .filter(i -> packet.filter(set.rules().get(i).signature()::matches).isPresent()).findFirst().orElse(-1);
            if (matches(frame) != rule >= 0 || rule >= 0 && counter(rule, "matched") != ++expected[rule]) {
                fail("%s: expected rule %d of %s for %s, frame %s", name, rule, set,
                    packet.map(Fingerprint::rawSig), HexFormat.of().formatHex(frame));
            }
            matched += rule >= 0 ? 1 : 0;
        }
        return matched;
    }
}
