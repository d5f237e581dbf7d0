package org.oko.bpf;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.oko.bpf.map.Bytes;
import org.oko.bpf.random.RandomPrograms;

/** A Jazzer target: any instructions get a verdict, and accepted ones run alike in the interpreter and compiled. */
public final class VerifierFuzzer {
    private VerifierFuzzer() {
    }

    public static void fuzzerTestOneInput(byte[] input) {
        List<Insn> code = IntStream.range(0, input.length / Insn.BYTES)
            .mapToObj(pc -> Insn.decode(Bytes.get(input, pc * Insn.BYTES, Insn.BYTES))).toList();
        BpfObject object = BpfObject.of(code, RandomPrograms.everyMapType(),
            new ReadOnlyData(new byte[] {1, 2, 3, 4, 5, 6, 7, 0}, List.of()), new TreeMap<>());
        if (!Verifier.verify(object).accepted()) {
            return;
        }
        Random random = new Random(input.length);
        Samples.run(object, input);
        Program program = Program.interpret(object, Program.createMaps(object, () -> 1), () -> 1);
        for (int run = 0; run < 8; run++) {
            byte[] frame = RandomPrograms.frame(random);
            program.run(frame, 0, frame.length);
        }
        try {
            Verifier.prepare(object, Target.UPSTREAM);
        } catch (RefusedException e) {
            e.verdict().text();
        }
    }

    static byte[] input(BpfObject object) {
        ByteBuffer bytes = ByteBuffer.allocate(object.code().size() * Insn.BYTES).order(ByteOrder.LITTLE_ENDIAN);
        object.code().forEach(insn -> bytes.putLong(insn.encode()));
        return bytes.array();
    }
}
