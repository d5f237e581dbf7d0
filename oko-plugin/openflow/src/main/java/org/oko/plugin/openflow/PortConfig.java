package org.oko.plugin.openflow;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Map;
import org.opendaylight.yang.gen.v1.urn.ietf.params.xml.ns.yang.ietf.inet.types.rev130715.IetfInetUtil;
import org.opendaylight.yang.gen.v1.urn.opendaylight.openflow.config.rev140630.KeystoreType;
import org.opendaylight.yang.gen.v1.urn.opendaylight.openflow.config.rev140630.PathType;
import org.opendaylight.yang.gen.v1.urn.opendaylight.openflow.config.rev140630.TransportProtocol;
import org.opendaylight.yang.gen.v1.urn.opendaylight.params.xml.ns.yang.openflow._switch.connection.config.rev160506.SwitchConnectionConfig;
import org.opendaylight.yang.gen.v1.urn.opendaylight.params.xml.ns.yang.openflow._switch.connection.config.rev160506.SwitchConnectionConfigBuilder;
import org.opendaylight.yang.gen.v1.urn.opendaylight.params.xml.ns.yang.openflow._switch.connection.config.rev160506._switch.connection.config.Tls;
import org.opendaylight.yang.gen.v1.urn.opendaylight.params.xml.ns.yang.openflow._switch.connection.config.rev160506._switch.connection.config.TlsBuilder;
import org.opendaylight.yangtools.yang.common.Uint16;
import org.opendaylight.yangtools.yang.common.Uint32;

/** The settings of the Oko port, from {@code etc/org.oko.plugin.cfg}. Bad ones keep the port shut. */
record PortConfig(Map<String, Object> properties) {
    private static final String KEYSTORE = "tls-keystore";
    private static final String TRUSTSTORE = "tls-truststore";
    private static final int IDLE_MILLIS = 15_000;
    private static final int QUEUE_SIZE = 1024;

    int port() {
        String text = text("port", "6654");
        if (!text.matches("[0-9]{1,5}") || Integer.parseInt(text) < 1 || Integer.parseInt(text) > 0xffff) {
            throw new IllegalArgumentException("org.oko.plugin: port '" + text + "' is not a number from 1 to 65535");
        }
        return Integer.parseInt(text);
    }

    /** Builders apply no YANG defaults, so every leaf is set. */
    SwitchConnectionConfig toConnectionConfig() {
        var builder = new SwitchConnectionConfigBuilder().setInstanceName("oko")
            .setAddress(IetfInetUtil.ipAddressFor(text("address", "127.0.0.1"))).setPort(Uint16.valueOf(port()))
            .setUseBarrier(true).setGroupAddModEnabled(false).setSwitchIdleTimeout(Uint32.valueOf(IDLE_MILLIS))
            .setChannelOutboundQueueSize(Uint16.valueOf(QUEUE_SIZE));
        boolean secure = properties.keySet().stream()
            .anyMatch(key -> key.startsWith("tls-") && !text(key, "").isEmpty());
        return secure ? builder.setTransportProtocol(TransportProtocol.TLS).setTls(tls()).build()
            : builder.setTransportProtocol(TransportProtocol.TCP).build();
    }

    private Tls tls() {
        return new TlsBuilder()
            .setKeystore(store(KEYSTORE)).setKeystoreType(KeystoreType.PKCS12).setKeystorePathType(PathType.PATH)
            .setKeystorePassword(password(KEYSTORE)).setCertificatePassword(password(KEYSTORE))
            .setTruststore(store(TRUSTSTORE)).setTruststoreType(KeystoreType.PKCS12)
            .setTruststorePathType(PathType.PATH).setTruststorePassword(password(TRUSTSTORE)).build();
    }

    /** Opens the store now, because OpenFlowJava would only fail each connection with a null pointer. */
    private String store(String key) {
        String file = text(key, "");
        if (file.isEmpty()) {
            throw new IllegalArgumentException("org.oko.plugin: mutual TLS needs " + key);
        }
        try (InputStream in = Files.newInputStream(Path.of(file))) {
            KeyStore.getInstance("PKCS12").load(in, password(key).toCharArray());
            return file;
        } catch (IOException | GeneralSecurityException e) {
            throw new IllegalArgumentException("org.oko.plugin: cannot open " + key + " " + file + ": " + e, e);
        }
    }

    private String password(String store) {
        return text(store + "-password", "");
    }

    private String text(String key, String fallback) {
        return properties.getOrDefault(key, fallback).toString().strip();
    }
}
