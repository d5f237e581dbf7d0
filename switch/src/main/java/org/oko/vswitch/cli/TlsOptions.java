package org.oko.vswitch.cli;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Collections;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.oko.cli.BadInputException;
import picocli.CommandLine.Option;

/** The options for mutual TLS, which come all together or not at all. */
final class TlsOptions {
    @Option(names = "--tls-keys", required = true, paramLabel = "FILE.p12",
        description = "The switch's key and certificate.")
    private Path keys;

    @Option(names = "--tls-trust", required = true, paramLabel = "FILE.p12",
        description = "The certificates that a controller's must chain to. That must also name the controller's host.")
    private Path trust;

    @Option(names = "--tls-password-file", required = true, paramLabel = "FILE",
        description = "A file with the password of both stores.")
    private Path passwordFile;

    SSLContext context() throws IOException {
        char[] password = readPassword();
        try {
            KeyStore own = open(keys, password);
            if (!hasKey(own)) {
                throw new BadInputException(keys + " holds no private key");
            }
            KeyManagerFactory identity = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
            identity.init(own, password);
            TrustManagerFactory trusted = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            trusted.init(open(trust, password));
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(identity.getKeyManagers(), trusted.getTrustManagers(), null);
            return context;
        } catch (GeneralSecurityException e) {
            throw new BadInputException("cannot use the TLS stores: " + e.getMessage(), e);
        }
    }

    private char[] readPassword() throws IOException {
        byte[] bytes = Files.readAllBytes(passwordFile);
        // Some editors save as UTF-16, whose mark starts with a byte that UTF-8 never has.
        boolean wide = bytes.length > 0 && (bytes[0] & 0xfe) == 0xfe;
        return new String(bytes, wide ? StandardCharsets.UTF_16 : StandardCharsets.UTF_8).replace("\uFEFF", "").strip()
            .toCharArray();
    }

    private static boolean hasKey(KeyStore store) throws GeneralSecurityException {
        for (String alias : Collections.list(store.aliases())) {
            if (store.isKeyEntry(alias)) {
                return true;
            }
        }
        return false;
    }

    private static KeyStore open(Path file, char[] password) throws GeneralSecurityException {
        KeyStore store = KeyStore.getInstance("PKCS12");
        try (InputStream in = Files.newInputStream(file)) {
            store.load(in, password);
        } catch (IOException e) {
            throw new BadInputException("cannot open the PKCS #12 store " + file + ": " + e, e);
        }
        if (store.size() == 0) {
            throw new BadInputException(file + " holds no key and no trusted certificate");
        }
        return store;
    }
}
