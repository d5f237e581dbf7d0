package org.oko.packet;

/** The link layers that can be turned into Ethernet. */
enum Link {
    ETHERNET(Headers.ETHERNET_LENGTH), COOKED(16), COOKED_V2(20), RAW_IP(0), LOOPBACK(4), UNSUPPORTED(0);

    static final int ETHERNET_TYPE = 1;

    final int headerLength;

    Link(int headerLength) {
        this.headerLength = headerLength;
    }

    /** From a LINKTYPE number. 12 and 14 are what some systems write for raw IP. */
    static Link of(int type) {
        return switch (type) {
            case ETHERNET_TYPE -> ETHERNET;
            case 113 -> COOKED;
            case 276 -> COOKED_V2;
            case 12, 14, 101, 228, 229 -> RAW_IP;
            case 0, 108 -> LOOPBACK;
            default -> UNSUPPORTED;
        };
    }

    static CaptureFormatException unsupported(int type) {
        return new CaptureFormatException("link type " + type
            + " is not supported; the supported ones are Ethernet, Linux cooked, raw IP and loopback");
    }

    /** The EtherType of a packet, or 0 if it cannot be told. */
    int etherType(byte[] bytes, int at, int captured) {
        if (captured <= headerLength) {
            return 0;
        }
        return switch (this) {
            case ETHERNET, COOKED -> Bytes.u16(bytes, at + headerLength - 2);
            case COOKED_V2 -> Bytes.u16(bytes, at);
            // The loopback header's family numbers differ by system and byte order; the version field does not.
            case RAW_IP, LOOPBACK -> switch (Bytes.u8(bytes, at + headerLength) >> 4) {
                case 4 -> Headers.ETH_IPV4;
                case 6 -> Headers.ETH_IPV6;
                default -> 0;
            };
            case UNSUPPORTED -> 0;
        };
    }
}
