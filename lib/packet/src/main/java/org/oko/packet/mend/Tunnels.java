package org.oko.packet.mend;

import java.util.Arrays;
import org.oko.packet.Bytes;
import org.oko.packet.Headers;

/**
 * Takes the innermost packet out of a frame, layer by layer. A packet without an Ethernet header of its own gets that
 * of the layer around it. What does not look like a tunnel's header stays as it is.
 */
final class Tunnels {
    static final int MAX_DEPTH = 8;

    private static final int ETHERNET = 0x6558;
    private static final int MPLS = 0x8847;
    private static final int MPLS_MULTICAST = 0x8848;
    private static final int PPPOE = 0x8864;
    private static final int ERSPAN = 0x88be;
    private static final int ERSPAN_III = 0x22eb;
    private static final int TWO_TAGS = Headers.ETHERNET_LENGTH + 8;

    // The result.
    byte[] buffer = new byte[0];
    int offset;
    int captured;
    int length;
    int reasons;
    int overlay;

    private byte[] scratch = new byte[0];
    private int scratchUsed;
    // The layer that was found last: what it is, and the type and start of what it holds.
    private Reason layer = Reason.GRE;
    private int innerType;
    private int inner;
    private int networkId;

    /** Whether the frame that was parsed has a layer to take off. If so, {@link #unwrap} may follow. */
    boolean isWrapped(byte[] bytes, int at, int capturedLength, Headers headers) {
        if (headers.protocol() == Headers.TCP && headers.networkOffset() - at <= TWO_TAGS) {
            return false;
        }
        buffer = bytes;
        offset = at;
        captured = capturedLength;
        return findLayer(headers);
    }

    /** Leaves the inner frame in the fields, and parsed. */
    void unwrap(int wireLength, Headers headers) {
        reasons = 0;
        overlay = 0;
        length = wireLength;
        copy();
        for (int depth = 0; findLayer(headers.parse(buffer, offset, length)); depth++) {
            if (depth == MAX_DEPTH) {
                reasons = Reason.TOO_DEEP.bit();
                return;
            }
            reasons |= layer.bit();
            overlay = networkId == 0 ? overlay : (int) Frame.mix(overlay, networkId);
            peel(headers.networkOffset());
            // Mirrors truncate, and a fragmented tunnel has the rest in other frames. The inner header knows.
            if (headers.parse(buffer, offset, length).isIp()) {
                int ip = headers.networkOffset();
                length = Math.max(length, ip - offset + (headers.ipVersion() == 4 ? Bytes.u16(buffer, ip + 2)
                    : Frame.IPV6_HEADER + Bytes.u16(buffer, ip + 4)));
            }
        }
    }

    private void copy() {
        // An inner packet starts within the frame, and claims at most 16 bits of length.
        int room = length + Frame.IPV6_HEADER + (1 << 16);
        if (scratch.length < room) {
            scratch = new byte[2 * room];
        } else if (scratchUsed > captured) {
            Arrays.fill(scratch, captured, scratchUsed, (byte) 0);
        }
        scratchUsed = captured;
        System.arraycopy(buffer, offset, scratch, 0, captured);
        buffer = scratch;
        offset = 0;
    }

    private void peel(int network) {
        int header = innerType == ETHERNET ? 0 : Math.min(network - offset, TWO_TAGS);
        int removed = inner - header - offset;
        if (header > 0) {
            System.arraycopy(buffer, offset, buffer, offset + removed, header - 2);
            Bytes.put16(buffer, inner - 2, innerType);
        }
        offset += removed;
        captured -= removed;
        length -= removed;
    }

    private boolean findLayer(Headers headers) {
        int at = headers.networkOffset();
        networkId = 0;
        if (at - offset > TWO_TAGS) {
            networkId = u16(offset + TWO_TAGS) & 0xfff;
            return found(Reason.STACKED_TAGS, u16(offset + TWO_TAGS + 2), offset + TWO_TAGS + 4);
        }
        return switch (headers.etherType()) {
            case 0x9100, 0x9200, 0x9300 -> found(Reason.STACKED_TAGS, Headers.ETH_QINQ, at);
            case MPLS, MPLS_MULTICAST -> mpls(at);
            case PPPOE -> (u16(at + 6) == 0x21 || u16(at + 6) == 0x57) && ip(Reason.PPPOE, at + 8);
            default -> headers.transportOffset() >= 0 && inIp(headers);
        };
    }

    private boolean inIp(Headers headers) {
        int at = headers.transportOffset();
        return switch (headers.protocol()) {
            case 4, 41 -> ip(Reason.IP_IN_IP, at);
            case 47 -> gre(at);
            case 137 -> found(Reason.MPLS, MPLS, at);
            case Headers.UDP -> headers.isUdp() && inUdp(headers.destinationPort(), at + 8);
            default -> false;
        };
    }

    private boolean inUdp(int port, int at) {
        return switch (port) {
            // 8472 is what Linux uses unless it is told otherwise.
            case 4789, 8472 -> (u8(at) & 0x08) != 0 && inNetwork(at) && found(Reason.VXLAN, ETHERNET, at + 8);
            case 4790 -> inNetwork(at)
                && (u8(at + 3) == 3 ? found(Reason.VXLAN, ETHERNET, at + 8) : ip(Reason.VXLAN, at + 8));
            case 6081 -> u8(at) >> 6 == 0 && inNetwork(at) && typed(Reason.GENEVE, u16(at + 2), at + 8 + 4 * u8(at));
            case 2152 -> gtp(at);
            case 4754 -> gre(at);
            case 6635 -> found(Reason.MPLS, MPLS, at);
            case 37008 -> tzsp(at);
            default -> false;
        };
    }

    /** Notes the 24 bits that name the virtual network in VXLAN and Geneve. */
    private boolean inNetwork(int header) {
        networkId = u16(header + 4) << 8 | u8(header + 6);
        return true;
    }

    private boolean gre(int start) {
        int flags = u16(start);
        // Source routes are obsolete, and version 1 carries PPP.
        if ((flags & 0x4007) != 0) {
            return false;
        }
        int at = start + 4 + ((flags & 0x8000) == 0 ? 0 : 4);
        if ((flags & 0x2000) != 0) {
            // NVGRE varies the key's last byte from flow to flow.
            networkId = u16(at) << 8 | (u16(start + 2) == ETHERNET ? u8(at + 2) : u16(at + 2));
            at += 4;
        }
        boolean numbered = (flags & 0x1000) != 0;
        at += numbered ? 4 : 0;
        return switch (u16(start + 2)) {
            // Type I has neither a sequence number nor a header.
            case ERSPAN -> found(Reason.ERSPAN, ETHERNET, at + (numbered ? 8 : 0));
            case ERSPAN_III -> {
                int end = at + 12 + 8 * (u8(at + 11) & 1);
                yield (u8(at + 10) >> 2 & 0x1f) == 2 ? ip(Reason.ERSPAN, end) : found(Reason.ERSPAN, ETHERNET, end);
            }
            default -> typed(Reason.GRE, u16(start + 2), at);
        };
    }

    private boolean gtp(int start) {
        if (u8(start) >> 4 != 3 || u8(start + 1) != 0xff) {
            return false;
        }
        int at = start + ((u8(start) & 7) == 0 ? 8 : 12);
        // The last byte of each header names the next extension, whose first is its length in words.
        while ((u8(start) & 4) != 0 && u8(at - 1) != 0 && u8(at) != 0) {
            at += 4 * u8(at);
        }
        return ip(Reason.GTP_U, at);
    }

    private boolean tzsp(int start) {
        int at = start + 4;
        // Tag 0 pads, 1 ends, and all others have a length.
        while (at < offset + captured && u8(at) != 1) {
            at += u8(at) == 0 ? 1 : 2 + u8(at + 1);
        }
        return u8(start) == 1 && u8(start + 1) <= 1 && u16(start + 2) == 1 && found(Reason.TZSP, ETHERNET, at + 1);
    }

    /** Labels do not say what they carry: IP, or Ethernet with or without a control word. */
    private boolean mpls(int start) {
        int at = start + 4;
        while (at < offset + captured && (u8(at - 2) & 1) == 0) {
            at += 4;
        }
        int left = offset + captured - at;
        // A MAC address may start with 4 or 6 too, so a frame that holds Ethernet's type and no fitting length is one.
        boolean fits = u16(at + (u8(at) >> 4 == 4 ? 2 : 4)) + (u8(at) >> 4 == 4 ? 0 : Frame.IPV6_HEADER) == left;
        if ((fits || !isEthernet(at)) && ip(Reason.MPLS, at)) {
            return true;
        }
        int frame = u8(at) >> 4 == 0 && isEthernet(at + 4) ? at + 4 : at;
        return isEthernet(frame) && found(Reason.MPLS, ETHERNET, frame);
    }

    private boolean isEthernet(int at) {
        int type = u16(at + 12) == Headers.ETH_VLAN ? at + 16 : at + 12;
        return u16(type) == Headers.ETH_IPV4 && u8(type + 2) >> 4 == 4
            || u16(type) == Headers.ETH_IPV6 && u8(type + 2) >> 4 == 6;
    }

    private boolean typed(Reason kind, int type, int at) {
        return type == Headers.ETH_IPV4 || type == Headers.ETH_IPV6 ? ip(kind, at)
            : (type == ETHERNET || type == MPLS) && found(kind, type, at);
    }

    private boolean ip(Reason kind, int at) {
        int version = u8(at) >> 4;
        return (version == 4 || version == 6) && found(kind, version == 4 ? Headers.ETH_IPV4 : Headers.ETH_IPV6, at);
    }

    private boolean found(Reason kind, int type, int at) {
        layer = kind;
        innerType = type;
        inner = at;
        return at + (type == ETHERNET ? Headers.ETHERNET_LENGTH : 1) <= offset + captured;
    }

    private int u8(int at) {
        return at < offset + captured ? buffer[at] & 0xff : 0;
    }

    private int u16(int at) {
        return u8(at) << 8 | u8(at + 1);
    }
}
