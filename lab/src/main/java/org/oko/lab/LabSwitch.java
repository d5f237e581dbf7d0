package org.oko.lab;

import java.security.SecureRandom;

/** A switch process in a lab. */
public abstract sealed class LabSwitch implements AutoCloseable permits OwnSwitch, OpenVSwitch {
    private static final SecureRandom RANDOM = new SecureRandom();

    private final long datapathId = RANDOM.nextLong(1_000_000, 1_000_000_000);

    public final long datapathId() {
        return datapathId;
    }

    /** The switch's name in the controller. */
    public final String id() {
        return "openflow:" + datapathId;
    }

    /** Starts the process, again after a {@link #kill}, and returns when its ports are open. */
    public abstract void start();

    /** Ends the process as {@code kill -9} does. */
    public abstract void kill();

    public abstract boolean alive();

    public abstract long pid();

    /** What the process has logged. */
    public abstract String output();

    @Override
    public abstract void close();
}
