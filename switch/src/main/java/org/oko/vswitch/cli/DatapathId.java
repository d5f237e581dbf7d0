package org.oko.vswitch.cli;

import java.util.Locale;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads 64 bits in decimal, in hex after {@code 0x}, or as the controller's name for a switch. */
final class DatapathId implements ITypeConverter<Long> {
    @Override
    public Long convert(String text) {
        String number = text.strip().toLowerCase(Locale.ROOT).replaceFirst("^openflow:", "");
        try {
            return number.startsWith("0x") ? Long.parseUnsignedLong(number.substring(2), 16)
                : Long.parseUnsignedLong(number);
        } catch (NumberFormatException e) {
            throw new TypeConversionException("'" + text + "' is no unsigned 64-bit number");
        }
    }
}
