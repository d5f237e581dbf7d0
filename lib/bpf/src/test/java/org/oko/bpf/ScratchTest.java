package org.oko.bpf;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the verifier proves of programs that answer, and what their helpers give. */
class ScratchTest {
    private static final String HELPERS = """
        static u8 *(*const scratch)(u64) = (void *)8;
        static long (*const copy)(void *, u64, u64) = (void *)9;
        static u64 (*const sum)(const void *, u64, u32) = (void *)10;
        static u64 (*const siphash)(const void *, const void *, u64) = (void *)11;
        static void (*const answer)(const void *, u64) = (void *)13;
        """;

    private static BpfObject program(String body) {
        return Samples.compile(HELPERS + "u64 entry(u8 *p, u64 length) { if (length < 32) return 0; " + body + " }");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        p[0] = 1; return 1;                                       | it writes to the packet
        scratch(64)[64] = 1; return 1;                            | of the scratch memory, which has 64
        scratch(64)[p[0]] = 1; return 1;                          | of the scratch memory, which has 64
        scratch(64)[-1] = 1; return 1;                            | of the scratch memory
        return scratch(length)[0];                                | not one constant from 1 to 4096
        answer(scratch(64), length); return 1;                    | may be outside 0 to 2048
        answer(scratch(64) + 1, 64); return 1;                    | of the scratch memory, which has 64
        answer(p, 32); return 1;                                  | not into scratch memory
        return copy(scratch(64), 0, p[0]);                        | of the scratch memory, which has 64
        return (u64)scratch(64);                                  | pointer
        return siphash(p + 17, p, 8);                             | of a packet
        """)
    void aWriteOrASendThatIsNotProvedIsRefused(String body, String why) {
        assertThat(Verifier.verify(program(body)).refusal().text()).contains(why);
    }

    @Test
    void scratchMemoryShowsNothingOfAnEarlierPacket() {
        BpfObject object = program("u8 *s = scratch(128); u64 seen = s[100]; s[100] = 9; answer(s, 128); return seen;");
        Program compiled = Program.compile(object, List.of(), () -> 0);
        assertThat(IntStream.range(0, 2).mapToLong(run -> compiled.run(new byte[32], 0, 32))).containsOnly(0L);
        assertThat(compiled.draft().answerSize()).isEqualTo(128);
    }

    /** The examples of SipHash's paper and of RFC 1071. */
    @Test
    void theHashAndTheSumGiveThePublishedValues() {
        byte[] frame = new byte[32];
        IntStream.range(0, 16).forEach(at -> frame[at] = (byte) at);
        assertThat(Samples.run(program("return siphash(p, p, 15);"), frame)).isEqualTo(0xa129ca6149be45e5L);
        System.arraycopy(new byte[] {0, 1, (byte) 0xf2, 3, (byte) 0xf4, (byte) 0xf5, (byte) 0xf6, (byte) 0xf7}, 0,
            frame, 0, 8);
        assertThat(Samples.run(program("u8 *s = scratch(64); copy(s, 0, 8); return __builtin_bswap16(sum(s, 8, 0));"),
            frame)).isEqualTo(0xddf2);
        assertThat(Samples.run(program("return copy(scratch(64), 1, 32);"), frame)).isEqualTo(-1);
    }
}
