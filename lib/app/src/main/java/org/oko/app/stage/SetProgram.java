package org.oko.app.stage;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Locale;
import java.util.Map;
import org.oko.bpf.BpfObject;

/** The programs that match a packet whose addresses have a value in their prefix maps. */
public enum SetProgram {
    SOURCE_IN, DESTINATION_IN, BOTH_IN;

    public static final String SOURCES = "sources";
    public static final String DESTINATIONS = "destinations";

    private final BpfObject object = load("/bpf/" + name().toLowerCase(Locale.ROOT) + ".extended.o");

    /** At least one end must have a set. */
    public static SetProgram of(boolean source, boolean destination) {
        return !source ? DESTINATION_IN : destination ? BOTH_IN : SOURCE_IN;
    }

    public byte[] elf() {
        return object.elf();
    }

    /** A variant to which an address with this value is no member. */
    public byte[] ignoring(int value) {
        return object.withConstants(Map.of("ignored", (long) value)).elf();
    }

    private static BpfObject load(String resource) {
        try (InputStream in = SetProgram.class.getResourceAsStream(resource)) {
            if (in == null) {
                throw new IOException(resource + " is not in this build");
            }
            return BpfObject.parse(in.readAllBytes());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
