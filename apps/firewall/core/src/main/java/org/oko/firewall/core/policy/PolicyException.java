package org.oko.firewall.core.policy;

import java.util.List;

/** A mistake in a policy. The message names the place for people, and the path for tools. */
public final class PolicyException extends IllegalArgumentException {
    private static final long serialVersionUID = 1L;

    private final String[] path;

    PolicyException(List<String> path, String message) {
        super(message);
        this.path = path.toArray(String[]::new);
    }

    /**
     * The members from the policy's entry down, such as {@code aces, ace, web, matches, tcp}. A list's name is followed
     * by the entry's key, and a leaf-list's by the value. The last may be one that is missing.
     */
    public List<String> path() {
        return List.of(path);
    }
}
