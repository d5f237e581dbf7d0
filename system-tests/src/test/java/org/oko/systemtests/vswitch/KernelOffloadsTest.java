package org.oko.systemtests.vswitch;

import org.oko.lab.SwitchKind;

class KernelOffloadsTest extends Offloads {
    @Override
    SwitchKind kind() {
        return SwitchKind.KERNEL;
    }
}
