package org.oko.plugin.impl.cluster;

/** This node's standing in the cluster. */
public interface Quorum {
    /** The name of this node, such as {@code member-1}. */
    String self();

    /** Whether this node reaches more than half of the cluster, itself included. */
    boolean hasMajority();
}
