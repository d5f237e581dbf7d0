package org.oko.plugin.impl.tls;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.Collections;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLSession;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import org.apache.pekko.actor.ActorSystem;
import org.apache.pekko.remote.artery.tcp.SSLEngineProvider;
import scala.Option;

/**
 * Mutual TLS between the nodes of a cluster, from the folder of {@code oko up --tls}. Pekko's own provider would admit
 * whatever the authority has signed, and that authority signs every switch.
 */
public final class MemberTls implements SSLEngineProvider {
    private final SSLContext context;

    public MemberTls(ActorSystem system) throws IOException, GeneralSecurityException {
        Path folder = Path.of(system.settings().config().getString("oko.tls-folder"));
        char[] password = Files.readString(folder.resolve("password")).strip().toCharArray();
        KeyStore keys = open(folder.resolve("controller.p12"), password);
        var keyManagers = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        keyManagers.init(keys, password);

        X509Certificate own = certificateOf(keys);
        KeyStore trusted = open(folder.resolve("trust.p12"), password);
        trusted.setCertificateEntry("this node", own);
        var authorities = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        authorities.init(trusted);

        context = SSLContext.getInstance("TLS");
        context.init(keyManagers.getKeyManagers(),
            new TrustManager[] {new SameSubject(own, (X509TrustManager) authorities.getTrustManagers()[0])}, null);
    }

    @Override
    public SSLEngine createServerSSLEngine(String hostname, int port) {
        SSLEngine engine = engine(false);
        engine.setNeedClientAuth(true);
        return engine;
    }

    @Override
    public SSLEngine createClientSSLEngine(String hostname, int port) {
        return engine(true);
    }

    /** The handshake has checked everything. */
    @Override
    public Option<Throwable> verifyClientSession(String hostname, SSLSession session) {
        return Option.empty();
    }

    @Override
    public Option<Throwable> verifyServerSession(String hostname, SSLSession session) {
        return Option.empty();
    }

    private SSLEngine engine(boolean client) {
        SSLEngine engine = context.createSSLEngine();
        engine.setUseClientMode(client);
        // Pekko's default. With it, a node that is refused learns so in the handshake.
        engine.setEnabledProtocols(new String[] {"TLSv1.2"});
        return engine;
    }

    private static KeyStore open(Path file, char[] password) throws IOException, GeneralSecurityException {
        try (InputStream in = Files.newInputStream(file)) {
            KeyStore store = KeyStore.getInstance("PKCS12");
            store.load(in, password);
            return store;
        }
    }

    private static X509Certificate certificateOf(KeyStore keys) throws GeneralSecurityException {
        for (String alias : Collections.list(keys.aliases())) {
            if (keys.isKeyEntry(alias)) {
                return (X509Certificate) keys.getCertificate(alias);
            }
        }
        throw new CertificateException("controller.p12 holds no key");
    }

    /** A member shows this node's own certificate, or one for the same subject from a trusted authority. */
    private record SameSubject(X509Certificate own, X509TrustManager authorities) implements X509TrustManager {
        /** Every node is both client and server, with a certificate that may be made for a server only. */
        @Override
        public void checkClientTrusted(X509Certificate[] chain, String type) throws CertificateException {
            checkServerTrusted(chain, "UNKNOWN");
        }

        @Override
        public void checkServerTrusted(X509Certificate[] chain, String type) throws CertificateException {
            authorities.checkServerTrusted(chain, type);
            String subject = chain[0].getSubjectX500Principal().getName();
            String ours = own.getSubjectX500Principal().getName();
            if (!chain[0].equals(own) && (subject.isEmpty() || !subject.equals(ours))) {
                throw new CertificateException("a cluster member's certificate must have the subject '" + ours
                    + "', and this one has '" + subject + "'");
            }
        }

        @Override
        public X509Certificate[] getAcceptedIssuers() {
            return new X509Certificate[0];
        }
    }
}
