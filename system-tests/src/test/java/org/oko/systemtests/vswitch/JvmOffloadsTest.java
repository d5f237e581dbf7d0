package org.oko.systemtests.vswitch;

import org.oko.lab.SwitchKind;

class JvmOffloadsTest extends Offloads {
    @Override
    SwitchKind kind() {
        return SwitchKind.JVM;
    }
}
