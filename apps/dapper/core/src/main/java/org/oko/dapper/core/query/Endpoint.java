package org.oko.dapper.core.query;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.packet.IpPrefix;

/** An address or prefix as an operator types it into a filter, with or without a port. */
public record Endpoint(IpPrefix prefix, @Nullable Integer port) {
    private static final Pattern WITH_PORT = Pattern.compile("\\[([^]]+)](?::(\\w*))?|([^:]+):(\\w*)");

    /** Takes {@code 192.0.2.1:443} and {@code [2001:db8::1]:443} too. */
    public static Endpoint parse(String text) {
        Matcher parts = WITH_PORT.matcher(text.strip());
        if (!parts.matches()) {
            return new Endpoint(IpPrefix.parse(text.strip()), null);
        }
        boolean bracketed = parts.group(1) != null;
        IpPrefix prefix = IpPrefix.parse(parts.group(bracketed ? 1 : 3));
        String port = parts.group(bracketed ? 2 : 4);
        if (port != null && !(port.matches("\\d{1,5}") && Integer.parseInt(port) <= 0xffff)) {
            throw new IllegalArgumentException("'" + port + "' is not a port from 0 to 65535");
        }
        return new Endpoint(prefix, port == null ? null : Integer.valueOf(port));
    }
}
