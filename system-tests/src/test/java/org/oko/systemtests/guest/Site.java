package org.oko.systemtests.guest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oko.lab.Eventually.eventually;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.oko.lab.Host;
import org.oko.lab.Lab;
import org.oko.lab.guest.Guest;

/** A web server that listens on an open and a closed port. Its own nftables counters say what has reached it. */
record Site(String address, long mac, Function<String[], String> run) {
    static final int OPEN_PORT = 80;
    static final int CLOSED_PORT = 8080;
    static final String SPOOFED = "100.64.0.0/10";
    /** Large enough for segmentation offloads. */
    static final String PAGE = page();

    static Site on(Lab lab, Host host) throws IOException {
        return new Site(host.ipv4(), mac(host.mac()), host::check).serving(lab.folder().toString(), lab, host::start);
    }

    static Site in(Lab lab, Guest guest, String address) throws IOException {
        String folder = guest.share(write(lab)).replaceFirst("/[^/]*$", "");
        return new Site(address, mac(guest.check("cat", "/sys/class/net/eth0/address")), guest::check)
            .serving(folder, lab, guest::start);
    }

    static long mac(String text) {
        return Long.parseLong(text.strip().replace(":", ""), 16);
    }

    long arrivedAtClosedPort() {
        return counted("closed");
    }

    long arrivedFromFlood() {
        return counted("flood");
    }

    private Site serving(String folder, Lab lab, Consumer<String[]> start) throws IOException {
        write(lab);
        check("nft", """
            table ip site {
                counter closed { }
                counter flood { }
                chain arrivals {
                    type filter hook prerouting priority -300
                    tcp dport %d counter name closed
                    ip saddr %s counter name flood
                }
            }""".formatted(CLOSED_PORT, SPOOFED));
        for (int port : List.of(OPEN_PORT, CLOSED_PORT)) {
            start.accept(new String[] {"busybox", "httpd", "-f", "-p", Integer.toString(port), "-h", folder});
            eventually(() -> !check("ss", "-Hltn", "sport", "=", Integer.toString(port)).isBlank());
        }
        return this;
    }

    private long counted(String name) {
        Matcher packets =
            Pattern.compile("packets (\\d+)").matcher(check("nft", "list", "counter", "ip", "site", name));
        assertThat(packets.find()).isTrue();
        return Long.parseLong(packets.group(1));
    }

    private String check(String... command) {
        return run.apply(command);
    }

    private static Path write(Lab lab) throws IOException {
        return Files.writeString(lab.folder().resolve("index.html"), PAGE);
    }

    private static String page() {
        byte[] bytes = new byte[100_000];
        new Random(1).nextBytes(bytes);
        return HexFormat.of().formatHex(bytes);
    }
}
