package org.oko.systemtests.vswitch;

import java.io.IOException;
import org.oko.systemtests.SharedController;
import org.oko.tools.lab.SwitchKind;

/** The suite on the kernel datapath at TC. */
class KernelConformanceTest extends ExtensionConformance {
    @Override
    Rig open() throws IOException {
        SharedController.assumeRoot();
        return Rig.inLab(SwitchKind.KERNEL);
    }
}
