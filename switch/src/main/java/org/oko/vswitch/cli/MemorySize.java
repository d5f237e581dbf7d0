package org.oko.vswitch.cli;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads a number of bytes with a unit, such as {@code 512M} or {@code 2GiB}. */
final class MemorySize implements ITypeConverter<Long> {
    private static final Pattern FORM = Pattern.compile("(?i)([1-9]\\d{0,5}) ?([MGT])(?:i?B)?");

    @Override
    public Long convert(String text) {
        Matcher form = FORM.matcher(text.strip());
        if (!form.matches()) {
            throw new TypeConversionException("'" + text + "' is no whole number of M, G or T, such as 512M");
        }
        return Long.parseLong(form.group(1)) << 20 + 10 * "MGT".indexOf(form.group(2).toUpperCase(Locale.ROOT));
    }
}
