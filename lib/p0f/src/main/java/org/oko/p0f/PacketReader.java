package org.oko.p0f;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.packet.Bytes;
import org.oko.packet.Headers;

/** Takes the fingerprint of one frame. It follows what p0f does, also where p0f's manual says otherwise. */
final class PacketReader {
    private static final int MAX_VLAN_TAGS = 2;
    private static final int MAX_EXTENSION_HEADERS = 4;
    private static final int FRAGMENT_HEADER = 44;
    private static final int AUTHENTICATION_HEADER = 51;
    private static final int NONCE_SUM = 0x100;

    private final byte[] frame;
    private final int start;
    private final int end;
    private final Headers headers;
    private final Set<Quirk> quirks = EnumSet.noneOf(Quirk.class);
    private final List<Integer> kinds = new ArrayList<>();
    private int padding;
    private int mss;
    private int scale;
    private boolean timestamp;

    PacketReader(byte[] frame, int offset, int length) {
        this.frame = frame;
        start = offset;
        end = offset + length;
        headers = new Headers().parse(frame, offset, length);
    }

    @Nullable Fingerprint read() {
        if (!headers.isTcp() || (headers.tcpFlags() & (Headers.SYN | Headers.RST)) != Headers.SYN
                || headers.isFragment() || !isWhole()) {
            return null;
        }
        int version = headers.ipVersion();
        int ip = headers.networkOffset();
        int tcp = headers.transportOffset();
        readIp(ip);
        readTcp(tcp);
        readOptions(tcp + 20, headers.payloadOffset());
        int ipOptions = version == 4 ? tcp - ip - 20 : 0;
        int allHeaders = (version == 4 ? 20 : 40) + ipOptions + headers.payloadOffset() - tcp;
        return new Fingerprint(headers.isSynAck(), version, headers.ttl(), ipOptions, mss, headers.window(),
            Window.describe(headers.window(), mss, version, allHeaders, timestamp), scale,
            new OptionLayout(kinds, padding), quirks, headers.payloadLength() > 0);
    }

    /** The packet is as long as it says, and no deeper in tags and headers than a compiled program looks. */
    private boolean isWhole() {
        int ip = headers.networkOffset();
        boolean four = headers.ipVersion() == 4;
        int declared = Bytes.u16(frame, ip + (four ? 2 : 4));
        return declared > 0 && ip + declared + (four ? 0 : 40) <= end
            && ip - start <= Headers.ETHERNET_LENGTH + 4 * MAX_VLAN_TAGS
            && (four || extensionHeaders(ip) <= MAX_EXTENSION_HEADERS);
    }

    private int extensionHeaders(int ip) {
        int count = 0;
        int type = Bytes.u8(frame, ip + 6);
        for (int at = ip + 40; at < headers.transportOffset(); count++) {
            int units = Bytes.u8(frame, at + 1);
            int size = 8 + (type == FRAGMENT_HEADER ? 0 : units * (type == AUTHENTICATION_HEADER ? 4 : 8));
            type = Bytes.u8(frame, at);
            at += size;
        }
        return count;
    }

    private void readIp(int ip) {
        if (headers.ipVersion() == 6) {
            note(Quirk.ECN, (frame[ip + 1] & 0x30) != 0);
            note(Quirk.FLOW_LABEL, (Bytes.i32(frame, ip) & 0xfffff) != 0);
            return;
        }
        boolean dontFragment = (frame[ip + 6] & 0x40) != 0;
        boolean hasId = Bytes.u16(frame, ip + 4) != 0;
        note(Quirk.ECN, (frame[ip + 1] & 3) != 0);
        note(Quirk.RESERVED_BIT, (frame[ip + 6] & 0x80) != 0);
        note(Quirk.DONT_FRAGMENT, dontFragment);
        note(Quirk.ID_WITH_DF, dontFragment && hasId);
        note(Quirk.ZERO_ID, !dontFragment && !hasId);
    }

    private void readTcp(int tcp) {
        int flags = headers.tcpFlags();
        note(Quirk.ECN, (flags & (Headers.ECE | Headers.CWR | NONCE_SUM)) != 0);
        note(Quirk.ZERO_SEQUENCE, headers.sequence() == 0);
        note(Quirk.ZERO_ACK, headers.isSynAck() && headers.acknowledgement() == 0);
        // p0f looks at one bit of the number only: on a little-endian host, the lowest of its first byte.
        note(Quirk.STRAY_ACK, headers.isSyn() && (frame[tcp + 8] & 1) != 0);
        note(Quirk.URGENT, (flags & Headers.URG) != 0);
        note(Quirk.STRAY_URGENT, (flags & Headers.URG) == 0 && Bytes.u16(frame, tcp + 18) != 0);
        note(Quirk.PUSH, (flags & Headers.PSH) != 0);
    }

    private void readOptions(int first, int limit) {
        int at = first;
        while (at < limit && kinds.size() < OptionLayout.MAX_OPTIONS) {
            int kind = Bytes.u8(frame, at);
            kinds.add(kind);
            if (kind == OptionLayout.EOL) {
                readPadding(at + 1, limit);
                return;
            }
            int size = sizeOf(kind, at, limit);
            if (size == 0) {
                break;
            }
            readValue(kind, at);
            at += size;
        }
        note(Quirk.BAD_OPTIONS, at != limit);
    }

    private void readPadding(int first, int limit) {
        padding = limit - first;
        // p0f does not notice the last byte.
        for (int at = first; at < limit - 1; at++) {
            note(Quirk.DATA_AFTER_EOL, frame[at] != 0);
        }
    }

    /** 0 if the option ends the walk. */
    private int sizeOf(int kind, int at, int limit) {
        int fixed = OptionLayout.fixedSize(kind);
        int declared = kind != OptionLayout.NOP && at + 1 < limit ? Bytes.u8(frame, at + 1) : 1;
        int size = fixed > 0 ? fixed : declared;
        note(Quirk.BAD_OPTIONS, size != declared);
        boolean plausible = fixed > 0 || size >= OptionLayout.shortest(kind) && size <= OptionLayout.longest(kind);
        return plausible && at + size <= limit ? size : 0;
    }

    private void readValue(int kind, int at) {
        if (kind == OptionLayout.MSS) {
            mss = Bytes.u16(frame, at + 2);
        } else if (kind == OptionLayout.WINDOW_SCALE) {
            scale = Bytes.u8(frame, at + 2);
            note(Quirk.EXCESSIVE_SCALE, scale > 14);
        } else if (kind == OptionLayout.TIMESTAMP) {
            timestamp = Bytes.i32(frame, at + 2) != 0;
            note(Quirk.ZERO_TIMESTAMP, !timestamp);
            note(Quirk.TIMESTAMP_ECHO, headers.isSyn() && Bytes.i32(frame, at + 6) != 0);
        }
    }

    private void note(Quirk quirk, boolean present) {
        if (present) {
            quirks.add(quirk);
        }
    }
}
