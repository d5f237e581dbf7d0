package org.oko.antiddos.core.detect;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.stream.Stream;
import org.oko.antiddos.core.model.Kind;
import org.oko.antiddos.core.pattern.Facts;

/**
 * Examples of a service's honest packets in one direction. Each port and sort of packet has room of its own, so that a
 * busy one does not push out a quiet one's, nor long flows the packets that start them.
 */
final class Reference {
    private static final int SORTS = 48;
    private static final int OF_A_SORT = 48;

    /** One packet, and whether it was answered, and was one that the switch spares by itself. */
    record Example(Facts facts, boolean answered, boolean own) {
        static Example of(Seen seen) {
            return new Example(seen.facts(), seen.isAnswered(), seen.sample().standing() == Sample.Standing.OWN);
        }
    }

    private record Sort(Kind kind, Sample.Standing standing, int port) {
    }

    private final LinkedHashMap<Sort, Deque<Example>> sorts = new LinkedHashMap<>(SORTS, 1, true);

    void learn(Seen seen) {
        Facts facts = seen.facts();
        // What nobody answers goes to any port, and must not take a sort for each.
        int port = !seen.isAnswered() && seen.sample().age() == 0 ? 0
            : Math.min(facts.sourcePort(), facts.destinationPort());
        Deque<Example> examples = sorts.computeIfAbsent(new Sort(seen.sample().kind(), seen.sample().standing(), port),
            absent -> new ArrayDeque<>());
        examples.addLast(Example.of(seen));
        if (examples.size() > OF_A_SORT) {
            examples.removeFirst();
        }
        if (sorts.size() > SORTS) {
            sorts.pollFirstEntry();
        }
    }

    Stream<Example> examples() {
        return sorts.values().stream().flatMap(Deque::stream);
    }
}
