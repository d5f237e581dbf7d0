package org.oko.plugin.impl.session;

/** What the switch under test says that it can do. */
enum SwitchKind {
    /** All extensions. */
    STAGES,
    /** The extensions of release 1.0, which keep the pipeline in OpenFlow tables. */
    TABLES,
    UPSTREAM
}
