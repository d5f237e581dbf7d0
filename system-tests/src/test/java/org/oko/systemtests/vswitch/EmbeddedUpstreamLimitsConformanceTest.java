package org.oko.systemtests.vswitch;

import java.io.IOException;

/** The suite on our switch with upstream's limits. */
class EmbeddedUpstreamLimitsConformanceTest extends UpstreamLimitsConformance {
    @Override
    Rig open() throws IOException {
        return Rig.embedded(true);
    }
}
