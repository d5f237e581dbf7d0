package org.oko.lab.demo;

import java.io.IOException;
import java.nio.file.Path;

/** A switch that is connected to the controller, and traffic that waits to cross it. */
interface Traffic extends AutoCloseable {
    /** Sends the traffic, and returns when it is over. */
    Crossing run() throws IOException;

    @Override
    void close();

    /** Captures of what was sent into the switch and of what came out. */
    record Crossing(Path sent, Path received) { }
}
