package org.oko.firewall.core.policy;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** All policies, and which of them each switch gets. */
public final class Assignments {
    public static final int MAX_POLICIES = 1000;
    public static final Assignments NONE = new Assignments(List.of());

    private final Map<String, PolicyDocument> byName = new TreeMap<>();
    private final Map<String, Policy> bySwitch = new HashMap<>();

    /** Throws an {@link IllegalArgumentException} if two policies claim one switch. */
    public Assignments(Collection<PolicyDocument> documents) {
        if (documents.size() > MAX_POLICIES) {
            throw new IllegalArgumentException("There may be at most " + MAX_POLICIES + " policies");
        }
        documents.forEach(document -> byName.put(document.policy().name(), document));
        for (PolicyDocument document : byName.values()) {
            Policy policy = document.policy();
            for (String id : policy.switches()) {
                Policy other = bySwitch.put(id, policy);
                if (other != null) {
                    throw new IllegalArgumentException("The policies '" + other.name() + "' and '" + policy.name()
                        + "' both name the switch " + id + ", which can have only one");
                }
            }
        }
    }

    /** With this policy added, or in place of the one of its name. */
    public Assignments with(PolicyDocument document) {
        List<PolicyDocument> documents = new ArrayList<>(byName.values());
        documents.add(document);
        return new Assignments(documents);
    }

    public Optional<Policy> of(String switchId) {
        return Optional.ofNullable(bySwitch.getOrDefault(switchId, bySwitch.get(Policy.EVERY_SWITCH)));
    }

    public Optional<PolicyDocument> named(String name) {
        return Optional.ofNullable(byName.get(name));
    }

    public List<PolicyDocument> documents() {
        return List.copyOf(byName.values());
    }
}
