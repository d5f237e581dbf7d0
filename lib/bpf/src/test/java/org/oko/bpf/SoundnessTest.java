package org.oko.bpf;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.oko.bpf.random.RandomPrograms;

class SoundnessTest {
    @Test
    void noVerifiedProgramFaultsAndTheCompilerAgreesWithTheInterpreter() {
        int programs = Samples.LONG ? 200_000 : 3000;
        int accepted = 0;
        for (int seed = 0; seed < programs; seed++) {
            Random random = new Random(seed);
            BpfObject object = RandomPrograms.generate(random, RandomPrograms.everyMapType(), 2 + seed % 14, 5);
            if (Verifier.verify(object).accepted()) {
                accepted++;
                assertSameRuns(object, object, random, seed % 4 == 0);
            }
        }
        assertThat(accepted).isBetween(programs / 4, programs * 9 / 10);
    }

    @Test
    void programsOfManyMethodsGiveTheSameResults() {
        for (int seed = 0; seed < 5; seed++) {
            Random random = new Random(seed);
            BpfObject object = RandomPrograms.generate(random, RandomPrograms.everyMapType(), 300, 0);
            assertSameRuns(object, object, random, true);
        }
    }

    @Test
    void rewritingForUpstreamChangesNoResult() {
        int programs = Samples.LONG ? 50_000 : 1000;
        int prepared = 0;
        for (int seed = 0; seed < programs; seed++) {
            Random random = new Random(seed);
            BpfObject object = RandomPrograms.generate(random, RandomPrograms.everyMapType().subList(1, 2), 6, 12);
            BpfObject rewritten;
            try {
                rewritten = Verifier.prepare(object, Target.UPSTREAM);
            } catch (RefusedException e) {
                assertThat(Verifier.verify(object).accepted() ? e.getMessage() : "upstream").as("seed %d", seed)
                    .contains("upstream");
                continue;
            }
            prepared++;
            assertSameRuns(object, BpfObject.parse(rewritten.elf()), random, false);
        }
        assertThat(prepared).isGreaterThan(programs / 4);
    }

    private static void assertSameRuns(BpfObject object, BpfObject other, Random random, boolean compile) {
        LongSupplier clock = () -> 1;
        Program expected = Program.interpret(object, Program.createMaps(object, clock), clock);
        Program actual = compile ? Program.compile(other, Program.createMaps(other, clock), clock)
            : Program.interpret(other, Program.createMaps(other, clock), clock);
        Supplier<String> listing = () -> Disassembler.disassemble(object);
        for (int run = 0; run < 24; run++) {
            byte[] frame = RandomPrograms.frame(random);
            byte[] shifted = ByteBuffer.allocate(frame.length + 9).put(3, frame).array();
            try {
                assertThat(actual.run(shifted, 3, frame.length)).as(listing)
                    .isEqualTo(expected.run(frame, 0, frame.length));
            } catch (RuntimeException e) {
                throw new AssertionError(listing.get(), e);
            }
        }
        for (MapDef map : other.maps()) {
            assertThat(contents(actual.map(map.name()))).as(listing).isEqualTo(contents(expected.map(map.name())));
        }
    }

    private static List<String> contents(BpfMap map) {
        List<String> entries = new ArrayList<>();
        map.forEach((key, value) -> entries.add(Arrays.toString(key) + Arrays.toString(value)));
        return entries;
    }
}
