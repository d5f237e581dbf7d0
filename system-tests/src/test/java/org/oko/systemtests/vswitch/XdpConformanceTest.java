package org.oko.systemtests.vswitch;

import java.io.IOException;
import org.oko.lab.SwitchKind;
import org.oko.systemtests.SharedController;

/** The suite on the kernel datapath at XDP. */
class XdpConformanceTest extends ExtensionConformance {
    @Override
    Rig open() throws IOException {
        SharedController.assumeRoot();
        return Rig.inLab(SwitchKind.KERNEL, "--xdp");
    }
}
