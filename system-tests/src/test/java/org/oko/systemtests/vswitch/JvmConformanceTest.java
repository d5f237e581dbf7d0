package org.oko.systemtests.vswitch;

import java.io.IOException;
import org.oko.lab.SwitchKind;
import org.oko.systemtests.SharedController;

/** The suite on the {@code jvm} datapath on veth pairs. */
class JvmConformanceTest extends ExtensionConformance {
    @Override
    Rig open() throws IOException {
        SharedController.assumeRoot();
        return Rig.inLab(SwitchKind.JVM);
    }
}
