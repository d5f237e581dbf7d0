package org.oko.pipeline;

import java.util.Arrays;
import java.util.HexFormat;

/** One key and value of a map, compared by content. A queue's records have an empty key. Do not change the arrays. */
public record MapEntry(byte[] key, byte[] value) {
    @Override
    public boolean equals(Object other) {
        return other instanceof MapEntry that && Arrays.equals(key, that.key) && Arrays.equals(value, that.value);
    }

    @Override
    public int hashCode() {
        return 31 * Arrays.hashCode(key) + Arrays.hashCode(value);
    }

    @Override
    public String toString() {
        return HexFormat.of().formatHex(key) + "=" + HexFormat.of().formatHex(value);
    }
}
