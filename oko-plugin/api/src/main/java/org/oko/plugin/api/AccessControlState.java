package org.oko.plugin.api;

import java.util.List;

/**
 * Whether Oko's roles guard this node's HTTP. Under the KAR they do not until {@code org.oko.security} is configured.
 * It is an OSGi service only while they do, so a component that refers to it runs only then.
 */
public interface AccessControlState {
    /** What holds while there is no such service. */
    AccessControlState OFF = new Fixed(false, List.of());

    /** A state that does not change. */
    record Fixed(boolean enforced, List<User> fileUsers) implements AccessControlState {
    }

    boolean enforced();

    /** The users that this node's password files make. */
    List<User> fileUsers();
}
