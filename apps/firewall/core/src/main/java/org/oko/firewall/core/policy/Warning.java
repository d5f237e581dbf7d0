package org.oko.firewall.core.policy;

import java.util.List;

/**
 * Something in a valid policy that its author may not have meant.
 *
 * @param path as in {@link PolicyException#path}
 */
public record Warning(List<String> path, String text) {
    public Warning {
        path = List.copyOf(path);
    }
}
