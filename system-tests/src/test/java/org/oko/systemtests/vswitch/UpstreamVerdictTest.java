package org.oko.systemtests.vswitch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oko.systemtests.Form.LONG;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.oko.bpf.BpfObject;
import org.oko.bpf.Disassembler;
import org.oko.bpf.Insn;
import org.oko.bpf.MapDef;
import org.oko.bpf.MapType;
import org.oko.bpf.RefusedException;
import org.oko.bpf.Target;
import org.oko.bpf.Verdict;
import org.oko.bpf.Verifier;
import org.oko.bpf.random.RandomPrograms;
import org.oko.lab.SwitchKind;
import org.oko.systemtests.SharedController;
import org.oko.vswitch.client.Requests;

/** Our model of upstream's verifier against the running switch. */
class UpstreamVerdictTest {
    private static final int PROGRAMS = LONG ? 6000 : 600;
    private static final List<MapDef> MAP = List.of(new MapDef("hash", MapType.HASH, 4, 16, 3, 0));

    @Test
    void randomProgramsGetThePredictedVerdictAsTheyAreRewrittenAndDamaged() throws Exception {
        SharedController.assumeUpstream();
        int accepted = 0;
        try (Rig rig = Rig.inLab(SwitchKind.UPSTREAM)) {
            for (int seed = 1; seed <= PROGRAMS; seed++) {
                BpfObject object = candidate(new Random(seed));
                Verdict predicted = Verifier.verify(object.elf(), Target.UPSTREAM);
                boolean loaded = rig.controller().exchange(Requests.loadProgram(seed, object.elf())).isEmpty();
                assertThat(loaded).as(() -> predicted.text() + "\n" + Disassembler.disassemble(object))
                    .isEqualTo(predicted.accepted());
                accepted += loaded ? 1 : 0;
            }
        }
        assertThat(accepted).isBetween(PROGRAMS / 5, PROGRAMS * 4 / 5);
    }

    private static BpfObject candidate(Random random) {
        BpfObject object = RandomPrograms.generate(random, MAP, 1 + random.nextInt(5), 8);
        try {
            return switch (random.nextInt(4)) {
                case 0 -> object;
                case 1 -> Verifier.prepare(object, Target.UPSTREAM);
                default -> damaged(Verifier.prepare(object, Target.UPSTREAM), random);
            };
        } catch (RefusedException e) {
            return object;
        }
    }

    /** Changes an operand. Map references stay whole, since the switch follows whatever it takes for one. */
    private static BpfObject damaged(BpfObject object, Random random) {
        List<Insn> code = new ArrayList<>(object.code());
        int pc = random.nextInt(code.size());
        Insn insn = code.get(pc);
        if (insn.opcode() != Insn.WIDE && insn.opcode() != 0) {
            int change = random.nextInt(4);
            code.set(pc, new Insn(insn.opcode(), change == 0 ? random.nextInt(11) : insn.dst(),
                change == 1 ? random.nextInt(11) : insn.src(),
                insn.offset() + (change == 2 ? random.nextInt(5) - 2 : 0),
                change == 3 ? random.nextInt(140) - 70 : insn.imm()));
        }
        return BpfObject.of(code, object.maps(), object.data(), object.lines());
    }
}
