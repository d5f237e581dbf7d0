package org.oko.pipeline.classify;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.oko.pipeline.MaskedPort;
import org.oko.pipeline.Match;

class ClassifierTest {
    private static final int KEYS = Boolean.getBoolean("oko.long") ? 20_000 : 500;

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 6, 7, 30, 300, 3000})
    void itFindsWhatALinearSearchFindsInTheSameOrder(int rules) {
        Random random = new Random(rules);
        List<Match> matches = Stream.generate(() -> randomMatch(random)).limit(rules).toList();
        Classifier classifier = new Classifier(matches);
        for (int round = 0; round < KEYS; round++) {
            long[] key = keyNear(rules == 0 ? Match.ANY : matches.get(random.nextInt(rules)), random);
            List<Integer> found = new ArrayList<>();
            for (int rank = classifier.first(key); rank != Classifier.NONE; rank = classifier.next(key, rank)) {
                found.add(rank);
            }
            assertThat(found)
                .isEqualTo(IntStream.range(0, rules).filter(rank -> matches.get(rank).matches(key)).boxed().toList());
        }
    }

    private static Match randomMatch(Random random) {
        int size = random.nextInt(4) == 0 ? 16 : 4;
        Match match = Match.ANY.metadata(random.nextInt(4), random.nextInt(3));
        if (random.nextInt(20) == 0) {
            return match;
        }
        match = match.source(address(random, size), random.nextInt(size * 8 + 1))
            .destination(address(random, size), random.nextInt(size * 8 + 1));
        return switch (random.nextInt(4)) {
            case 0 -> match.udp().destinationPort(random.nextInt(8));
            case 1 -> match.tcp().destinationPort(new MaskedPort(random.nextInt(65_536), -1 << random.nextInt(17)));
            case 2 -> match.syn();
            default -> match;
        };
    }

    /** Few distinct bytes, so that prefixes nest and overlap. */
    private static byte[] address(Random random, int size) {
        byte[] address = new byte[size];
        for (int index = 0; index < size; index++) {
            address[index] = (byte) (random.nextInt(3) * 0x55);
        }
        return address;
    }

    private static long[] keyNear(Match match, Random random) {
        long[] key = FlowKey.create();
        for (int word = 0; word < key.length; word++) {
            key[word] = match.valueWord(word) | random.nextLong() & ~match.maskWord(word);
        }
        if (random.nextBoolean()) {
            key[random.nextInt(key.length)] ^= 1L << random.nextInt(Long.SIZE);
        }
        return key;
    }
}
