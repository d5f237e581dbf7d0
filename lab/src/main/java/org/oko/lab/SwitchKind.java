package org.oko.lab;

/** The switches that a lab can run. */
public enum SwitchKind {
    /** Our switch, forwarding in Java. */
    JVM,
    /** Our switch, forwarding in eBPF. */
    KERNEL,
    /** Upstream Oko, installed under {@code OKO_HOME}. */
    UPSTREAM,
    /** The system's Open vSwitch with its userspace datapath: a plain OpenFlow switch. */
    OVS
}
