package org.oko.systemtests.vswitch;

import java.io.IOException;
import org.oko.lab.SwitchKind;
import org.oko.systemtests.SharedController;

/** The suite on a real build of upstream Oko. */
class UpstreamConformanceTest extends UpstreamLimitsConformance {
    @Override
    Rig open() throws IOException {
        SharedController.assumeUpstream();
        return Rig.inLab(SwitchKind.UPSTREAM);
    }

    @Override
    boolean lags() {
        return true;
    }
}
