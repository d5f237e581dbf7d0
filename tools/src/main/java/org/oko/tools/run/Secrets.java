package org.oko.tools.run;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.SecureRandom;
import java.security.interfaces.RSAPublicKey;
import java.util.Base64;
import java.util.List;

/** A node's credentials: generated at its first start, one in each file of a private folder. */
public record Secrets(Path folder) {
    public static final String ADMIN = "admin";
    public static final String VIEWER = "viewer";

    private static final SecureRandom RANDOM = new SecureRandom();

    public String password(String user) {
        return read(passwordFile(user));
    }

    public Path tokenFile() {
        return folder.resolve("compiler.token");
    }

    public String compilerToken() {
        return read(tokenFile());
    }

    Path consoleKey() {
        return folder.resolve("console.key");
    }

    String consolePublicKey() {
        return read(folder.resolve("console.pub"));
    }

    /** Generates each credential that is missing, so deleting a file renews it at the next start. */
    void generate() throws IOException {
        Folders.createPrivate(folder);
        for (Path file : List.of(passwordFile(ADMIN), passwordFile(VIEWER), tokenFile())) {
            if (!Files.exists(file)) {
                byte[] bytes = new byte[18];
                RANDOM.nextBytes(bytes);
                Files.writeString(file, Base64.getEncoder().encodeToString(bytes).replaceAll("[+/]", "x") + "\n");
            }
        }
        if (!Files.exists(consoleKey())) {
            generateConsoleKey();
        }
    }

    private Path passwordFile(String user) {
        return folder.resolve(user + ".password");
    }

    private void generateConsoleKey() throws IOException {
        KeyPair pair;
        try {
            KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
            generator.initialize(2048);
            pair = generator.generateKeyPair();
        } catch (GeneralSecurityException e) {
            throw new IOException("cannot make the console's key", e);
        }
        var key = (RSAPublicKey) pair.getPublic();
        var bytes = new ByteArrayOutputStream();
        try (var wire = new DataOutputStream(bytes)) {
            for (byte[] field : List.of("ssh-rsa".getBytes(StandardCharsets.US_ASCII),
                    key.getPublicExponent().toByteArray(), key.getModulus().toByteArray())) {
                wire.writeInt(field.length);
                wire.write(field);
            }
        }
        Files.writeString(folder.resolve("console.pub"), Base64.getEncoder().encodeToString(bytes.toByteArray()));
        Files.writeString(consoleKey(), "-----BEGIN PRIVATE KEY-----\n"
            + Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(pair.getPrivate().getEncoded())
            + "\n-----END PRIVATE KEY-----\n");
    }

    private static String read(Path file) {
        try {
            return Files.readString(file).replace("\uFEFF", "").strip();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
