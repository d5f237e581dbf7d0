package org.oko.plugin.api;

import org.eclipse.jdt.annotation.Nullable;

/** Someone who may log in. Only the role {@link Role#TENANT} has a tenant, and it always has one. */
public record User(String name, Role role, @Nullable String tenant) {
    /** What a user may do. */
    public enum Role { ADMINISTRATOR, VIEWER, TENANT }

    public User {
        if (role == Role.TENANT && tenant == null) {
            throw new IllegalArgumentException("the user " + name + " has the role tenant, and so needs a tenant");
        }
        if (role != Role.TENANT && tenant != null) {
            throw new IllegalArgumentException("the user " + name + " names a tenant, and so needs the role tenant");
        }
    }
}
