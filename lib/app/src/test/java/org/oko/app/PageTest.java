package org.oko.app;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class PageTest {
    @Test
    void pagesPutTogetherFromSeveralNodesAreThoseOfOneSortedList() {
        Random random = new Random(1);
        for (int round = 0; round < 200; round++) {
            Paging paging = new Paging(random.nextInt(30), 1 + random.nextInt(10));
            List<Integer> all = new ArrayList<>();
            List<Page<Integer>> parts = new ArrayList<>();
            for (int node = 0; node < 3; node++) {
                Page.Builder<Integer> part = new Page.Builder<>(Comparator.naturalOrder(), paging);
                random.ints(random.nextInt(200), 0, 1000).peek(all::add).forEach(part::add);
                parts.add(Json.YANG.readPage(Json.YANG.bytes(part.build()), Integer.class));
            }
            all.sort(null);
            int from = (int) Math.min(paging.offset(), all.size());
            assertThat(Page.merge(parts, Comparator.naturalOrder(), paging))
                .isEqualTo(new Page<>(all.size(), all.subList(from, Math.min(all.size(), from + paging.limit()))));
        }
    }
}
