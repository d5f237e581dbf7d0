package org.oko.plugin.admin.users;

import com.google.common.hash.Hashing;
import java.nio.charset.StandardCharsets;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.regex.Pattern;

/** Makes passwords and tokens, and tells them apart. */
final class Credentials {
    private static final SecureRandom RANDOM = new SecureRandom();
    private static final Pattern TOKEN = Pattern.compile("oko_[0-9a-f]{64}");
    private static final int SHORTEST_PASSWORD = 12;
    private static final int LONGEST_PASSWORD = 256;

    private Credentials() {
    }

    static byte[] random(int size) {
        byte[] bytes = new byte[size];
        RANDOM.nextBytes(bytes);
        return bytes;
    }

    static String newPassword() {
        return HexFormat.of().formatHex(random(16));
    }

    static String newToken() {
        return "oko_" + HexFormat.of().formatHex(random(32));
    }

    static boolean isToken(String text) {
        return TOKEN.matcher(text).matches();
    }

    /** A token is too random to be guessed, so a quick hash without salt is enough. */
    static String hashOfToken(String token) {
        return Hashing.sha256().hashString(token, StandardCharsets.UTF_8).toString();
    }

    /** No refusal quotes the password. */
    static String acceptable(String password) {
        int length = password.codePointCount(0, password.length());
        if (length < SHORTEST_PASSWORD || length > LONGEST_PASSWORD) {
            throw new IllegalArgumentException(
                "a password has " + SHORTEST_PASSWORD + " to " + LONGEST_PASSWORD + " characters");
        }
        if (!password.equals(password.strip()) || password.chars().anyMatch(Character::isISOControl)) {
            throw new IllegalArgumentException("a password has no control character, and no space at either end");
        }
        if (isToken(password)) {
            throw new IllegalArgumentException("a password cannot have the form of a token");
        }
        return password;
    }
}
