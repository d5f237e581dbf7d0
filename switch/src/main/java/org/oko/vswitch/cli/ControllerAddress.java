package org.oko.vswitch.cli;

import java.net.InetSocketAddress;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads {@code HOST}, {@code HOST:PORT} or {@code [IPV6]:PORT}. The name is looked up at each connection. */
final class ControllerAddress implements ITypeConverter<InetSocketAddress> {
    private static final int OKO_PORT = 6654;
    private static final Pattern FORM =
        Pattern.compile("(?i)(?:tcp:)?(?:\\[([0-9a-f:.]+(?:%\\w+)?)]|([\\w.-]+))(?::(\\d{1,5}))?");

    @Override
    public InetSocketAddress convert(String text) {
        Matcher form = FORM.matcher(text.strip());
        if (!form.matches()) {
            throw new TypeConversionException("'" + text + "' is not HOST:PORT or [IPV6]:PORT");
        }
        int port = form.group(3) == null ? OKO_PORT : Integer.parseInt(form.group(3));
        if (port < 1 || port > 0xffff) {
            throw new TypeConversionException("port " + port + " is not from 1 to 65535");
        }
        return InetSocketAddress.createUnresolved(form.group(1) == null ? form.group(2) : form.group(1), port);
    }
}
