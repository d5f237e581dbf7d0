package org.oko.plugin.api;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.Optional;
import java.util.regex.Pattern;

/** Names content of the {@link BulkStore} by its hash. The text is what a leaf of type {@code bulk-id} holds. */
public record BulkId(String text) {
    private static final String PREFIX = "bulk:";
    private static final int HASH_BYTES = 20;
    private static final Pattern FORM = Pattern.compile(PREFIX + "[0-9a-f]{" + 2 * HASH_BYTES + "}");

    public BulkId {
        if (!FORM.matcher(text).matches()) {
            throw new IllegalArgumentException("'" + text + "' is not '" + PREFIX + "' and 40 hexadecimal digits");
        }
    }

    /** The id that this content has, stored or not. */
    public static BulkId of(byte[] content) {
        try {
            byte[] hash = MessageDigest.getInstance("SHA-256").digest(content);
            return new BulkId(PREFIX + HexFormat.of().formatHex(hash, 0, HASH_BYTES));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every Java has SHA-256", e);
        }
    }

    /** Empty for text that is no id. */
    public static Optional<BulkId> parse(String text) {
        return text.startsWith(PREFIX) && FORM.matcher(text).matches() ? Optional.of(new BulkId(text))
            : Optional.empty();
    }

    @Override
    public String toString() {
        return text;
    }
}
