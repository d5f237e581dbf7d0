package org.oko.plugin.api;

/** This node's log of who changed what. An OSGi service. */
public interface Audit {
    /** Records a change in the name of the console user on this thread, or else of the controller itself. */
    void record(String what);

    /** Records a change that this user made. */
    void record(String who, String what);

    /** The log for what tenants do, which is kept apart so that they cannot push the operator's lines out. */
    default Audit ofTenants() {
        return this;
    }
}
