package org.oko.tools.run;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Map;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.oko.cli.BadInputException;

/** The folder given to {@code --tls}: {@code controller.p12}, {@code trust.p12} and their {@code password}. */
record TlsStores(Path folder) {
    private static final String KEYS = "controller.p12";
    private static final String TRUST = "trust.p12";

    Map<String, String> httpSettings() {
        open(KEYS);
        return Map.of("org.osgi.service.http.port.secure", Integer.toString(Settings.HTTP_PORT),
            "org.ops4j.pax.web.ssl.keystore", folder.resolve(KEYS).toString(),
            "org.ops4j.pax.web.ssl.keystore.type", "PKCS12",
            "org.ops4j.pax.web.ssl.keystore.password", password(),
            "org.ops4j.pax.web.ssl.key.password", password());
    }

    Map<String, String> openFlowSettings() {
        open(TRUST);
        return Map.of("tls-keystore", folder.resolve(KEYS).toString(), "tls-keystore-password", password(),
            "tls-truststore", folder.resolve(TRUST).toString(), "tls-truststore-password", password());
    }

    /** Trusts the controller's own certificate, and no other. */
    SSLContext clientContext() {
        try {
            var trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            trust.init(open(KEYS));
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(null, trust.getTrustManagers(), null);
            return context;
        } catch (GeneralSecurityException e) {
            throw new BadInputException("cannot use " + folder.resolve(KEYS) + ": " + e.getMessage(), e);
        }
    }

    private KeyStore open(String name) {
        try (InputStream in = Files.newInputStream(folder.resolve(name))) {
            KeyStore store = KeyStore.getInstance("PKCS12");
            store.load(in, password().toCharArray());
            return store;
        } catch (IOException | GeneralSecurityException e) {
            throw new BadInputException("cannot open the PKCS #12 store " + folder.resolve(name) + ": " + e, e);
        }
    }

    private String password() {
        try {
            return Files.readString(folder.resolve("password")).strip();
        } catch (IOException e) {
            throw new BadInputException("cannot read the stores' password in " + folder.resolve("password"), e);
        }
    }
}
