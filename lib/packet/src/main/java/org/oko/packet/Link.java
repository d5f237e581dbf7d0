package org.oko.packet;

/** The link layers that can be turned into Ethernet. */
enum Link {
    ETHERNET(Headers.ETHERNET_LENGTH), COOKED(16), COOKED_V2(20), RAW_IP(0), LOOPBACK(4), NFLOG(4), UNSUPPORTED(0);

    static final int ETHERNET_TYPE = 1;

    private static final int NFLOG_PAYLOAD = 9;

    private final int fixedLength;

    Link(int fixedLength) {
        this.fixedLength = fixedLength;
    }

    /** From a LINKTYPE number. 12 and 14 are what some systems write for raw IP. */
    static Link of(int type) {
        return switch (type) {
            case ETHERNET_TYPE -> ETHERNET;
            case 113 -> COOKED;
            case 276 -> COOKED_V2;
            case 12, 14, 101, 228, 229 -> RAW_IP;
            case 0, 108 -> LOOPBACK;
            case 239 -> NFLOG;
            default -> UNSUPPORTED;
        };
    }

    static CaptureFormatException unsupported(int type) {
        return new CaptureFormatException("link type " + type
            + " is not supported; the supported ones are Ethernet, Linux cooked, raw IP, loopback and NFLOG");
    }

    /** Where the packet starts in a record, at most at its end. */
    int headerLength(Input input, int at, int captured) {
        if (this != NFLOG) {
            return Math.min(fixedLength, captured);
        }
        // Attributes of length, type and value, in the file's byte order. The packet is the value of the last.
        int start = at - input.position;
        int next = fixedLength;
        while (next + 4 <= captured && input.u16(start + next) >= 4) {
            if (input.u16(start + next + 2) == NFLOG_PAYLOAD) {
                return next + 4;
            }
            next += input.u16(start + next) + 3 & ~3;
        }
        return captured;
    }

    /** How many of the header's first bytes tell interface, direction and sender. An address may end in garbage. */
    int placeLength() {
        return this == COOKED ? 12 : this == COOKED_V2 ? 18 : 0;
    }

    /** The EtherType of a packet, or 0 if it cannot be told. */
    int etherType(byte[] bytes, int at, int headerLength, int captured) {
        if (captured <= headerLength) {
            return 0;
        }
        return switch (this) {
            case ETHERNET, COOKED -> Bytes.u16(bytes, at + headerLength - 2);
            case COOKED_V2 -> Bytes.u16(bytes, at);
            // The loopback header's family numbers differ by system and byte order; the version field does not.
            case RAW_IP, LOOPBACK, NFLOG -> switch (Bytes.u8(bytes, at + headerLength) >> 4) {
                case 4 -> Headers.ETH_IPV4;
                case 6 -> Headers.ETH_IPV6;
                default -> 0;
            };
            case UNSUPPORTED -> 0;
        };
    }
}
