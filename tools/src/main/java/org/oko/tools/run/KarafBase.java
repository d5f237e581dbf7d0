package org.oko.tools.run;

import java.io.IOException;
import java.io.Reader;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;

/**
 * Writes one node's Karaf folder from the distribution and the node's settings. It sets only the keys and files that
 * follow from the settings, so an operator's other edits last.
 */
final class KarafBase {
    private static final String INITIAL = "etc/opendaylight/datastore/initial/config/";

    private final Path home;
    private final Path base;
    private final Settings settings;
    private final Secrets secrets;

    KarafBase(Path home, Path base, Settings settings, Secrets secrets) {
        this.home = home;
        this.base = base;
        this.settings = settings;
        this.secrets = secrets;
    }

    void write() throws IOException {
        copyMissing("etc");
        copyMissing("configuration");
        writeListeners();
        writeCredentials();
        writeFeatures();
        set("org.ops4j.pax.logging.cfg", Map.of("log4j2.appender.rolling.fileName", "${karaf.log}/karaf.log",
            "log4j2.appender.rolling.filePattern", "${karaf.log}/karaf.log.%i"));
        dropStaleCache();
        Files.createDirectories(base.resolve("data/tmp"));
        Files.createDirectories(base.resolve("log"));
        Files.createDirectories(base.resolve("deploy"));
    }

    private void copyMissing(String folder) throws IOException {
        for (Path file : Folders.files(home.resolve(folder))) {
            Path copy = base.resolve(home.relativize(file).toString());
            if (!Files.exists(copy)) {
                Folders.createParents(copy);
                Files.copy(file, copy);
            }
        }
    }

    private void writeListeners() throws IOException {
        String local = settings.localAddress();
        set("org.apache.karaf.shell.cfg", Map.of("sshHost", local));
        set("org.apache.karaf.management.cfg", Map.of("rmiRegistryHost", local, "rmiServerHost", local));
        set("org.opendaylight.restconf.nb.rfc8040.cfg", Map.of("bind-address", local));
        rebind(INITIAL + "default-openflow-connection-config.xml", settings.plainAddress());
        rebind(INITIAL + "legacy-openflow-connection-config.xml", local);
        set("org.oko.plugin.cfg", Map.of("address", settings.address()));
        boolean tls = !settings.tls().isEmpty();
        set("org.ops4j.pax.web.cfg", Map.of("org.ops4j.pax.web.listening.addresses", settings.address(),
            "org.osgi.service.http.enabled", Boolean.toString(!tls),
            "org.osgi.service.http.secure.enabled", Boolean.toString(tls)));
        if (tls) {
            var stores = new TlsStores(Path.of(settings.tls()));
            set("org.ops4j.pax.web.cfg", stores.httpSettings());
            set("org.oko.plugin.cfg", stores.openFlowSettings());
        } else {
            set("org.oko.plugin.cfg", Map.of("tls-keystore", "", "tls-truststore", ""));
        }
        var compilers = new ArrayList<>(List.of(settings.compilerUrl()));
        compilers.addAll(settings.compilers());
        set("org.oko.compiler.cfg",
            Map.of("urls", String.join(",", compilers), "token-file", secrets.tokenFile().toString()));
    }

    private void writeCredentials() throws IOException {
        set("org.oko.security.cfg", Map.of("secrets", secrets.folder().toString()));
        set("keys.properties", Map.of(Secrets.ADMIN, secrets.consolePublicKey() + ",_g_:admingroup"));
    }

    private void writeFeatures() throws IOException {
        Properties stock = load(home.resolve("etc/org.apache.karaf.features.cfg"));
        var boot = new ArrayList<>(List.of(stock.getProperty("featuresBoot")));
        boot.addAll(settings.features());
        LiveFeatures live = LiveFeatures.of(base, load(base.resolve("etc/org.apache.karaf.features.cfg")));
        set("org.apache.karaf.features.cfg", live.addedTo(boot, stock.getProperty("featuresRepositories")));
        set("org.apache.karaf.features.cfg", Map.of("autoRefresh", "false"));
        // It only forwards RPCs to other nodes, and for each new switch it goes through the RPCs of all others.
        String remoteRpcs = "<feature>odl-mdsal-remoterpc-connector</feature>";
        Path processing = base.resolve("etc/org.apache.karaf.features.xml");
        String unwanted = "<blacklistedFeatures>";
        Files.writeString(processing, Files.readString(processing).replace(remoteRpcs, "")
            .replace(unwanted, settings.members().isEmpty() ? unwanted + remoteRpcs : unwanted));
    }

    /** Karaf would go on running the bundles in its cache after an upgrade. The cache holds no user data. */
    private void dropStaleCache() throws IOException {
        var stamp = new StringBuilder(settings.features() + " " + settings.members());
        for (Path file : Folders.files(home.resolve("system/org/oko"))) {
            stamp.append('\n').append(file).append(' ').append(Files.getLastModifiedTime(file));
        }
        Path recorded = base.resolve("data/installed.txt");
        if (!Files.exists(recorded) || !Files.readString(recorded).contentEquals(stamp)) {
            // An installed KAR is unpacked there, and its features are booted again.
            Folders.createParents(recorded);
            try (Stream<Path> parts = Files.list(base.resolve("data"))) {
                for (Path part : parts.filter(each -> !each.endsWith("kar")).toList()) {
                    Folders.delete(part);
                }
            }
            Files.writeString(recorded, stamp);
        }
    }

    /** Copies a file of the distribution, which listens on 127.0.0.1, with another address. */
    private void rebind(String file, String address) throws IOException {
        Files.writeString(base.resolve(file), Files.readString(home.resolve(file)).replace("127.0.0.1", address));
    }

    private void set(String name, Map<String, String> values) throws IOException {
        Path file = base.resolve("etc").resolve(name);
        Properties properties = load(file);
        if (!properties.entrySet().containsAll(values.entrySet())) {
            properties.putAll(values);
            var text = new StringWriter();
            properties.store(text, "'oko up' sets the addresses and credentials here, and keeps the other keys.");
            Files.writeString(file, text.toString());
        }
    }

    private static Properties load(Path file) throws IOException {
        var properties = new Properties();
        if (Files.exists(file)) {
            try (Reader reader = Files.newBufferedReader(file)) {
                properties.load(reader);
            }
        }
        return properties;
    }
}
