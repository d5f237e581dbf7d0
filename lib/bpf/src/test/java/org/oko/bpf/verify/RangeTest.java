package org.oko.bpf.verify;

import java.util.Random;
import org.junit.jupiter.api.Test;
import org.oko.bpf.Alu;

class RangeTest {
    private final Random random = new Random(1);

    private long number() {
        return switch (random.nextInt(4)) {
            case 0 -> random.nextInt(70);
            case 1 -> random.nextLong() >> random.nextInt(64);
            case 2 -> (1L << random.nextInt(64)) + random.nextInt(5) - 2;
            default -> -random.nextInt(70);
        };
    }

    private Range around(long member) {
        Range range = Range.constant(member);
        for (int more = random.nextInt(3); more > 0; more--) {
            range = range.hull(Range.constant(number()));
        }
        return range;
    }

    @Test
    void theResultOfEveryOperationOnMembersIsAMemberOfTheResult() {
        for (int round = 0; round < 300_000; round++) {
            Alu op = Alu.values()[random.nextInt(Alu.values().length)];
            long left = number();
            long right = op == Alu.END ? 16 << random.nextInt(3) : number();
            Range result = around(left).apply(op, op == Alu.END ? Range.constant(right) : around(right));
            long value = op.apply(left, right);
            if (value < result.lo() || value > result.hi() || (value & ~result.unknown()) != result.ones()) {
                throw new AssertionError(left + " " + op + " " + right + " is not in " + result);
            }
        }
    }
}
