package org.oko.vswitch.wire;

import java.util.ArrayList;
import java.util.List;

/** Spreads a list of items over as few messages as will hold them. */
public final class Parts {
    /** Room for the longest header that such a message has. */
    private static final int ROOM = OpenFlow.MAX_MESSAGE - 24;

    /** Starts one of the messages. */
    public interface Header {
        Out start(int flags, int count);
    }

    private Parts() {
    }

    /** Returns at least one message. All but the last are started with {@link OpenFlow#MORE}. */
    public static List<byte[]> of(List<byte[]> items, Header header) {
        List<byte[]> messages = new ArrayList<>();
        int first = 0;
        do {
            int end = first;
            for (int size = 0; end < items.size() && (end == first || size + items.get(end).length <= ROOM); end++) {
                size += items.get(end).length;
            }
            Out out = header.start(end < items.size() ? OpenFlow.MORE : 0, end - first);
            items.subList(first, end).forEach(out::bytes);
            messages.add(out.finish());
            first = end;
        } while (first < items.size());
        return messages;
    }
}
