package org.oko.plugin.admin.users;

import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.regex.Pattern;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;

/** A password as it is stored: {@code pbkdf2-sha512$ROUNDS$SALT$HASH}. Making or matching one is slow on purpose. */
record PasswordHash(String text) {
    static final int ROUNDS = 210_000;

    private static final Pattern FORM =
        Pattern.compile("pbkdf2-sha512\\$[1-9]\\d{0,5}\\$[A-Za-z0-9+/]{22}\\$[A-Za-z0-9+/]{43}");
    private static final int SALT_BYTES = 16;
    private static final int HASH_BYTES = 32;

    PasswordHash {
        if (!FORM.matcher(text).matches()) {
            throw new IllegalArgumentException("a password-hash is not of the form that set-password stores");
        }
    }

    static PasswordHash of(String password, int rounds) {
        byte[] salt = Credentials.random(SALT_BYTES);
        return join(rounds, salt, derive(password, salt, rounds));
    }

    /** Matches no password, and takes as long to say so as any other. */
    static PasswordHash ofNobody(int rounds) {
        return join(rounds, Credentials.random(SALT_BYTES), Credentials.random(HASH_BYTES));
    }

    boolean matches(String password) {
        String[] parts = text.split("\\$");
        return MessageDigest.isEqual(Base64.getDecoder().decode(parts[3]),
            derive(password, Base64.getDecoder().decode(parts[2]), Integer.parseInt(parts[1])));
    }

    private static PasswordHash join(int rounds, byte[] salt, byte[] hash) {
        Base64.Encoder base64 = Base64.getEncoder().withoutPadding();
        return new PasswordHash(
            "pbkdf2-sha512$" + rounds + "$" + base64.encodeToString(salt) + "$" + base64.encodeToString(hash));
    }

    private static byte[] derive(String password, byte[] salt, int rounds) {
        try {
            return SecretKeyFactory.getInstance("PBKDF2WithHmacSHA512")
                .generateSecret(new PBEKeySpec(password.toCharArray(), salt, rounds, HASH_BYTES * Byte.SIZE))
                .getEncoded();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("this Java has no PBKDF2", e);
        }
    }
}
