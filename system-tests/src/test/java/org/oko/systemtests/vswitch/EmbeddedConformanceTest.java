package org.oko.systemtests.vswitch;

import java.io.IOException;

/** The suite on the {@code jvm} datapath with ports in memory. */
class EmbeddedConformanceTest extends ExtensionConformance {
    @Override
    Rig open() throws IOException {
        return Rig.embedded(false);
    }
}
