package org.oko.tools.run;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.oko.cli.BadInputException;

/**
 * How one controller node runs.
 *
 * @param address the IPv4 address on which RESTCONF, the dashboard and OpenFlow listen
 * @param features the Karaf features installed at boot
 * @param members the address of every cluster member, in the same order on each; empty for a single node
 * @param compilers the sidecars to use beside the node's own
 * @param tls the folder with the TLS stores, or empty for no TLS
 * @param bgp GoBGP's config file, or empty for no speaker. It is not stored then, so that release 1.0 reads the file
 */
public record Settings(String address, List<String> features, List<String> members, List<String> compilers,
        String tls, @JsonInclude(JsonInclude.Include.NON_EMPTY) String bgp) {
    public static final int HTTP_PORT = 8181;
    public static final int OKO_PORT = 6654;
    public static final int PLAIN_PORT = 6653;
    public static final int CONSOLE_PORT = 8101;
    public static final int COMPILER_PORT = 8190;

    private static final String OCTET = "(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)";

    public Settings {
        bgp = Objects.requireNonNullElse(bgp, "");
        var addresses = new ArrayList<>(members);
        addresses.add(address);
        for (String text : addresses) {
            if (!text.matches(OCTET + "(\\." + OCTET + "){3}")) {
                throw new BadInputException("'" + text + "' is not an IPv4 address");
            }
        }
        if (!members.isEmpty() && !members.contains(address)) {
            throw new BadInputException("the members " + members + " do not include this node's address " + address);
        }
        for (String feature : features) {
            if (!feature.matches("[\\w.-]+")) {
                throw new BadInputException("'" + feature + "' is not the name of a Karaf feature");
            }
        }
        for (String url : compilers) {
            if (!url.matches("https?://[\\w.:\\[\\]-]+/?")) {
                throw new BadInputException("'" + url + "' is not a sidecar's URL, such as http://127.0.0.1:8190");
            }
        }
    }

    public Settings(String address, List<String> features, List<String> members, List<String> compilers, String tls) {
        this(address, features, members, compilers, tls, "");
    }

    /** A single node with all apps. */
    public static Settings on(String address) {
        return new Settings(address, List.of("odl-oko-all"), List.of(), List.of(), "");
    }

    public Settings withFeatures(String... names) {
        return new Settings(address, List.of(names), members, compilers, tls, bgp);
    }

    public Settings withTls(Path folder) {
        return new Settings(address, features, members, compilers, folder.toAbsolutePath().toString(), bgp);
    }

    public Settings withBgp(Path config) {
        return new Settings(address, features, members, compilers, tls, config.toAbsolutePath().toString());
    }

    /** Where the console, the sidecar and JMX listen: always on loopback. */
    public String localAddress() {
        return address.startsWith("127.") ? address : "127.0.0.1";
    }

    /** The address at which a client on this machine reaches the node. */
    public String reachableAddress() {
        return address.equals("0.0.0.0") ? "127.0.0.1" : address;
    }

    /** Where port 6653 listens. That is one setting for a whole cluster, and must suit every member. */
    public String plainAddress() {
        return members.isEmpty() ? address : members.getFirst().startsWith("127.") ? members.getFirst() : "0.0.0.0";
    }

    public String httpUrl() {
        return (tls.isEmpty() ? "http://" : "https://") + reachableAddress() + ":" + HTTP_PORT;
    }

    public String compilerUrl() {
        return "http://" + localAddress() + ":" + COMPILER_PORT;
    }

    static Settings load(Path file) throws IOException {
        return Files.exists(file) ? new ObjectMapper().readValue(file.toFile(), Settings.class)
            : on(Installation.defaultAddress());
    }

    void save(Path file) throws IOException {
        new ObjectMapper().writerWithDefaultPrettyPrinter().writeValue(file.toFile(), this);
    }
}
