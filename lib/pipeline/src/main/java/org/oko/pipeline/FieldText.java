package org.oko.pipeline;

import java.math.BigInteger;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.HexFormat;

/** Prints one field of a match as people write it. */
final class FieldText {
    private FieldText() {
    }

    static String of(Match match, Field field) {
        String text = field.label() + "=" + text(field, match.valueBytes(field), match.isExact(field));
        if (match.isExact(field)) {
            return text;
        }
        BigInteger mask = new BigInteger(1, match.maskBytes(field));
        boolean prefix = mask.bitCount() + mask.getLowestSetBit() == field.bits();
        return text + "/" + (isAddress(field) && prefix ? mask.bitCount() : text(field, match.maskBytes(field), false));
    }

    private static boolean isAddress(Field field) {
        return switch (field) {
            case IPV4_SRC, IPV4_DST, IPV6_SRC, IPV6_DST, ARP_SPA, ARP_TPA -> true;
            default -> false;
        };
    }

    private static String text(Field field, byte[] bytes, boolean exact) {
        if (isAddress(field)) {
            try {
                return InetAddress.getByAddress(bytes).getHostAddress();
            } catch (UnknownHostException e) {
                throw new IllegalStateException("An address field has 4 or 16 bytes", e);
            }
        }
        BigInteger number = new BigInteger(1, bytes);
        return switch (field) {
            case ETH_SRC, ETH_DST -> HexFormat.ofDelimiter(":").formatHex(bytes);
            case ETH_TYPE, METADATA, TCP_FLAGS, VLAN_VID -> "0x" + number.toString(16);
            default -> exact ? number.toString() : "0x" + number.toString(16);
        };
    }
}
