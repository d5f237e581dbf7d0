package org.oko.systemtests.vswitch;

import org.oko.lab.SwitchKind;

class InlineJvmSwitchTest extends InlineSwitch {
    @Override
    SwitchKind kind() {
        return SwitchKind.JVM;
    }
}
