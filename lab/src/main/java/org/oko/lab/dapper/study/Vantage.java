package org.oko.lab.dapper.study;

import java.nio.file.Path;
import java.util.Locale;

/** Where on the path the packets are seen. The narrowest link lies between the first two. */
public enum Vantage {
    SENDER, MIDDLE, RECEIVER;

    public Path capture(Path folder) {
        return folder.resolve(name().toLowerCase(Locale.ROOT) + ".pcap");
    }
}
