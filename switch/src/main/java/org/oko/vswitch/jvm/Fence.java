package org.oko.vswitch.jvm;

import org.oko.packet.Bytes;
import org.oko.pipeline.Field;
import org.oko.pipeline.Match;
import org.oko.pipeline.classify.FlowKey;

/** Remembers a packet as it enters a tenant's stage, to judge what the tenant's programs make of it. */
final class Fence {
    private static final int TAGS = 12;
    private static final long GROUP_BIT = 1L << 40;
    private static final int V6_SOURCE = Field.IPV6_SRC.word();
    private static final int V6_DESTINATION = Field.IPV6_DST.word();
    /** What the operator's stages judge a packet by. The IPv4 and TCP fields stand for all that share their bits. */
    private static final Field[] KEPT = {Field.ETH_DST, Field.ETH_SRC, Field.ETH_TYPE, Field.IP_DSCP, Field.IP_ECN,
        Field.IP_PROTO, Field.IP_FRAG, Field.IPV4_SRC, Field.IPV4_DST, Field.TCP_SRC, Field.TCP_DST};

    private final long[] before = FlowKey.create();
    private long tags;
    private int length;

    void enter(long[] key, Frame frame) {
        System.arraycopy(key, 0, before, 0, key.length);
        tags = tagsOf(key, frame);
        length = frame.length();
    }

    long metadata() {
        return FlowKey.get(before, Field.METADATA);
    }

    int growth(Frame frame) {
        return frame.length() - length;
    }

    boolean isSameFlow(long[] key, Frame frame) {
        for (Field field : KEPT) {
            if (!has(key, field, field)) {
                return false;
            }
        }
        return hasIpv6(key, V6_SOURCE, V6_SOURCE) && hasIpv6(key, V6_DESTINATION, V6_DESTINATION)
            && tagsOf(key, frame) == tags;
    }

    boolean isReply(long[] key, Frame frame) {
        return has(key, Field.ETH_TYPE, Field.ETH_TYPE) && (FlowKey.get(key, Field.ETH_SRC) & GROUP_BIT) == 0
            && has(key, Field.ETH_SRC, Field.ETH_DST) && has(key, Field.ETH_DST, Field.ETH_SRC)
            && has(key, Field.IPV4_SRC, Field.IPV4_DST) && has(key, Field.IPV4_DST, Field.IPV4_SRC)
            && hasIpv6(key, V6_SOURCE, V6_DESTINATION) && hasIpv6(key, V6_DESTINATION, V6_SOURCE)
            && tagsOf(key, frame) == tags;
    }

    private boolean has(long[] key, Field field, Field earlier) {
        return FlowKey.get(key, field) == FlowKey.get(before, earlier);
    }

    private boolean hasIpv6(long[] key, int word, int earlier) {
        return key[word] == before[earlier] && key[word + 1] == before[earlier + 1];
    }

    /** The key has only the outer tag. */
    private static long tagsOf(long[] key, Frame frame) {
        if ((FlowKey.get(key, Field.VLAN_VID) & Match.VLAN_PRESENT) == 0) {
            return 0;
        }
        long words = 0;
        for (int at = TAGS; at < TAGS + Long.BYTES; at += Short.BYTES) {
            words = words << Short.SIZE
                | (at + Short.BYTES <= frame.length() ? Bytes.u16(frame.data(), frame.offset() + at) : 0);
        }
        int inner = (char) (words >> Short.SIZE);
        return inner == 0x8100 || inner == 0x88a8 ? words : words >>> Short.SIZE;
    }
}
