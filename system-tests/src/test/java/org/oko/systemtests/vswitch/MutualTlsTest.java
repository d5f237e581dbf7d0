package org.oko.systemtests.vswitch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.time.Duration;
import java.util.List;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLServerSocket;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.oko.packet.PcapWriter;
import org.oko.tools.run.Child;
import org.oko.tools.run.Installation;
import org.oko.vswitch.client.ControllerPort;
import org.oko.vswitch.client.Requests;
import org.oko.vswitch.client.WireClient;
import org.oko.vswitch.wire.OpenFlow;

class MutualTlsTest {
    private static final String PASSWORD = "only-for-this-test";

    @TempDir
    private static Path folder;

    @BeforeAll
    static void makeStores() throws IOException, GeneralSecurityException {
        KeyStore trust = KeyStore.getInstance("PKCS12");
        trust.load(null, null);
        for (String name : List.of("controller", "switch", "stranger")) {
            Child.check(System.getProperty("java.home") + "/bin/keytool", "-genkeypair", "-keyalg", "EC", "-alias",
                name,
                "-dname", "CN=" + name, "-ext", name.equals("switch") ? "san=dns:switch" : "san=ip:127.0.0.1",
                "-storepass", PASSWORD, "-keystore", folder.resolve(name).toString());
            if (!name.equals("stranger")) {
                trust.setCertificateEntry(name, store(name).getCertificate(name));
            }
        }
        try (OutputStream out = Files.newOutputStream(folder.resolve("trust"))) {
            trust.store(out, PASSWORD.toCharArray());
        }
        Files.writeString(folder.resolve("password"), "\uFEFF" + PASSWORD + "\r\n");
        PcapWriter.create(folder.resolve("empty.pcap")).close();
    }

    private static KeyStore store(String name) throws IOException, GeneralSecurityException {
        return KeyStore.getInstance(folder.resolve(name).toFile(), PASSWORD.toCharArray());
    }

    private static ControllerPort listenAs(String name) throws IOException, GeneralSecurityException {
        KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        keys.init(store(name), PASSWORD.toCharArray());
        TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(store("trust"));
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
        SSLServerSocket server = (SSLServerSocket) context.getServerSocketFactory().createServerSocket();
        server.setNeedClientAuth(true);
        return new ControllerPort(server);
    }

    @Test
    void onlyATrustedControllerWithTheRightNameIsServed() throws IOException, GeneralSecurityException {
        try (ControllerPort genuine = listenAs("controller"); ControllerPort untrusted = listenAs("stranger");
                ControllerPort misnamed = listenAs("switch");
                Child running = Child.start(Installation.oko("switch", "--dpid", "0x2A", "--hold",
                    "--replay", folder + "/empty.pcap", "--tls-keys", folder + "/switch", "--tls-trust",
                    folder + "/trust",
                    "--tls-password-file", folder + "/password", "--controller",
                    "127.0.0.1:" + genuine.address().getPort(),
                    "127.0.0.1:" + untrusted.address().getPort(), "127.0.0.1:" + misnamed.address().getPort()));
                WireClient controller = genuine.accept()) {
            assertThat(controller.ask(Requests.empty(OpenFlow.FEATURES_REQUEST)).u64(8)).isEqualTo(42);
            assertThatIOException().isThrownBy(untrusted::accept);
            assertThatIOException().isThrownBy(misnamed::accept);
            running.awaitOutput("No subject alternative names matching", Duration.ofMinutes(1));
        }
    }

    @Test
    void aWrongPasswordOrAStoreWithoutAKeyIsNamed() throws IOException {
        Path wrong = Files.writeString(folder.resolve("wrong"), "guess");
        assertThat(start("switch", wrong).output()).contains("password was incorrect");
        assertThat(start("trust", folder.resolve("password")).output()).contains("holds no private key");
    }

    private static Oko start(String keys, Path password) {
        return Oko.run("--fail", "open", "--replay", folder.resolve("empty.pcap"), "--tls-keys", folder.resolve(keys),
            "--tls-trust", folder.resolve("trust"), "--tls-password-file", password);
    }
}
