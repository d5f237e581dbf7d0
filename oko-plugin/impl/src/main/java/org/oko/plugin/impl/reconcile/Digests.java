package org.oko.plugin.impl.reconcile;

import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import java.nio.charset.StandardCharsets;

/** Digests are stored on switches, so they must stay the same from one release to the next. */
final class Digests {
    private Digests() {
    }

    /** A digest of byte arrays, numbers and anything with a stable text. */
    static long of(Object... parts) {
        Hasher hasher = Hashing.farmHashFingerprint64().newHasher();
        for (Object part : parts) {
            if (part instanceof Number number) {
                hasher.putLong(number.longValue());
            } else {
                byte[] bytes = part instanceof byte[] raw ? raw : String.valueOf(part).getBytes(StandardCharsets.UTF_8);
                hasher.putInt(bytes.length).putBytes(bytes);
            }
        }
        return hasher.hash().asLong();
    }
}
