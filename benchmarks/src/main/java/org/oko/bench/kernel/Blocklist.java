package org.oko.bench.kernel;

import java.util.BitSet;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.oko.packet.IpAddress;
import org.oko.packet.IpPrefix;

/**
 * Makes random IPv4 prefixes, in no order: 70% hosts, and the rest from /24 to /31. Each lies in a /23 of its own and
 * touches no other, so that neither side can merge any.
 */
final class Blocklist {
    /** No list holds it. */
    static final IpAddress UNLISTED = IpAddress.parse("198.51.101.1");

    private static final int BLOCK_BITS = 9;
    private static final int FIRST_BLOCK = 1 << 24 - BLOCK_BITS;

    private final Random random;
    private final BitSet taken = new BitSet();

    Blocklist(long seed) {
        random = new Random(seed);
    }

    static String text(List<IpPrefix> prefixes, String separator) {
        return prefixes.stream().map(prefix -> prefix.isHost() ? prefix.address().toString() : prefix.toString())
            .collect(Collectors.joining(separator));
    }

    /** Prefixes that it has not given before. */
    List<IpPrefix> next(int count) {
        return Stream.generate(this::next).limit(count).toList();
    }

    private IpPrefix next() {
        int block;
        do {
            block = random.nextInt(FIRST_BLOCK, 224 * FIRST_BLOCK);
        } while (taken.get(block) || block / FIRST_BLOCK == 127);
        taken.set(block);
        return new IpPrefix(IpAddress.v4(block << BLOCK_BITS | random.nextInt(256)),
            random.nextInt(10) < 7 ? 32 : random.nextInt(24, 32));
    }
}
