package org.oko.compiler.core;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The headers that every program may include. */
public final class Headers {
    private static final List<String> NAMES = List.of("oko.h", "oko_base.h", "oko_maps.h", "oko_packet.h", "oko_tcp.h",
        "oko_answer.h", "oko_reject.h", "oko_p0f.h", "oko_dns.h", "oko_cookie.h", "oko_segment.h", "oko_proxy.h",
        "stdbool.h", "stddef.h", "stdint.h", "inttypes.h", "sys/types.h",
        "arpa/inet.h", "net/ethernet.h", "netinet/ether.h", "netinet/if_ether.h", "netinet/in.h", "netinet/ip.h",
        "netinet/ip6.h", "netinet/tcp.h", "netinet/udp.h", "netinet/ip_icmp.h", "netinet/icmp6.h");

    private Headers() {
    }

    /** Their text by file name. */
    public static Map<String, String> all() {
        return NAMES.stream().collect(Collectors.toUnmodifiableMap(Function.identity(), Headers::load));
    }

    private static String load(String name) {
        try (InputStream in = Headers.class.getResourceAsStream("include/" + name)) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
