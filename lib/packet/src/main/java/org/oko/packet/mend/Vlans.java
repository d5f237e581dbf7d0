package org.oko.packet.mend;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.oko.packet.Bytes;
import org.oko.packet.Headers;

/**
 * Gives each TCP connection one pair of VLAN tags, and another pair to a different connection with the same addresses
 * and ports. Two directions on different VLANs are one connection if neither has an opposite on its own VLAN and one
 * acknowledges what the other sends.
 */
final class Vlans {
    private static final int MAX_CONNECTIONS = 1 << 17;
    private static final int MAX_SIDES = 64;
    /** More than is in flight on any real path, and a 64th of all sequence numbers. */
    private static final int NEAR = 1 << 25;
    private static final int ADDRESSES = 12;

    private final Map<Long, List<Side>> connections = new LinkedHashMap<>(16, 0.75f, true);

    /** One direction on one VLAN of one virtual network. */
    private static final class Side {
        final boolean fromLowerEnd;
        final int tags;
        final int overlay;
        int newTags;
        boolean paired;
        /** Why its frames have other tags than they came with, as the bit of a {@link Reason}. */
        int reasons;
        int seq;
        int ack;
        boolean acks;

        Side(Frame frame) {
            fromLowerEnd = frame.fromLowerEnd;
            tags = frame.tags;
            overlay = frame.overlay;
        }

        boolean isBeside(Frame frame) {
            return tags == frame.tags && overlay == frame.overlay;
        }

        boolean talksWith(Frame frame) {
            return (acks || frame.acks) && (!frame.acks || isNear(frame.ack, seq)) && (!acks || isNear(ack, frame.seq));
        }

        private static boolean isNear(int one, int other) {
            return Math.abs((long) (one - other)) < NEAR;
        }
    }

    void mend(Frame frame) {
        List<Side> sides = connections.computeIfAbsent(frame.connection, id -> new ArrayList<>(2));
        if (connections.size() > MAX_CONNECTIONS) {
            connections.remove(connections.keySet().iterator().next());
        }
        Side side = sideOf(frame, sides);
        side.seq = frame.seq;
        side.ack = frame.ack;
        side.acks = frame.acks;
        frame.reasons |= side.reasons;
        if (side.newTags != frame.tags) {
            retag(frame, side.newTags);
        }
    }

    private static Side sideOf(Frame frame, List<Side> sides) {
        for (Side side : sides) {
            if (side.fromLowerEnd == frame.fromLowerEnd && side.isBeside(frame)) {
                return side;
            }
        }
        Side side = new Side(frame);
        sides.stream().filter(other -> other.isBeside(frame)).findFirst()
            .or(() -> sides.stream().filter(other -> other.fromLowerEnd != frame.fromLowerEnd && !other.paired
                && other.talksWith(frame)).findFirst())
            .ifPresentOrElse(opposite -> {
                side.newTags = opposite.newTags;
                side.reasons = opposite.reasons | (opposite.isBeside(frame) ? 0 : Reason.ONE_WAY_TAG.bit());
                side.paired = true;
                opposite.paired = true;
            }, () -> {
                side.newTags = unused(frame.tags, sides);
                side.reasons = side.newTags == frame.tags ? 0 : Reason.OTHER_NETWORK.bit();
            });
        if (sides.size() < MAX_SIDES) {
            sides.add(side);
        }
        return side;
    }

    /** Virtual networks have no tag that would keep them apart, so they get an inner one. */
    private static int unused(int tags, List<Side> sides) {
        return sides.stream().noneMatch(side -> side.newTags == tags) ? tags
            : unused(tags & ~0xfff | tags + 1 & 0xfff, sides);
    }

    private static void retag(Frame frame, int tags) {
        int count = (tags & 0xfff) != 0 ? 2 : tags != 0 ? 1 : 0;
        int type = frame.network - 2;
        int growth = ADDRESSES + 4 * count - type;
        byte[] bytes = frame.kept + growth <= frame.bytes.length ? frame.bytes : new byte[frame.kept + growth];
        System.arraycopy(frame.bytes, 0, bytes, 0, ADDRESSES);
        System.arraycopy(frame.bytes, type, bytes, type + growth, frame.kept - type);
        for (int tag = 0; tag < count; tag++) {
            Bytes.put16(bytes, ADDRESSES + 4 * tag, Headers.ETH_VLAN);
            Bytes.put16(bytes, ADDRESSES + 4 * tag + 2, tag == 0 ? tags >> 16 : tags & 0xfff);
        }
        frame.bytes = bytes;
        frame.kept += growth;
        frame.captured += growth;
        frame.length += growth;
        frame.network += growth;
        frame.claimed += frame.claimed == 0 ? 0 : growth;
        frame.tcp += growth;
        frame.tcpEnd += growth;
    }
}
