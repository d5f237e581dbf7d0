package org.oko.bench.offload;

import java.nio.file.Path;
import java.util.Map;
import org.oko.tools.run.Installation;

/**
 * A program of {@code examples/tenant}, and its flood.
 *
 * @param map the array in whose first value the program counts
 * @param field the count of packets that went the whole way through the program
 */
record Example(String name, Map<String, String> defines, byte[] frame, String map, String field, boolean answers) {
    /** The two words of the cookies' secret. */
    static final long[] SECRET = {0x1234_5678_9abcL, 0x0fed_cba9_8765L};

    Path source() {
        return Installation.root().resolve("examples/tenant/" + name + ".c");
    }
}
