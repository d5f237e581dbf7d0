package org.oko.deployments.rules;

import java.util.IdentityHashMap;
import java.util.Map;
import java.util.TreeMap;
import org.oko.deployments.model.Config;
import org.oko.deployments.model.Deployment;

/** A config whose deployments have been resolved and hashed once, for all switches. */
public final class Releases {
    private final Config config;
    private final Map<Deployment, Release> resolved = new IdentityHashMap<>();

    public Releases(Config config) {
        this.config = config;
        config.deploymentsAndCandidates().forEach(one -> resolved.put(one, Release.of(one, config)));
    }

    public Config config() {
        return config;
    }

    /** What one switch should run, by name. */
    public Map<String, Release> on(String switchId) {
        Map<String, Release> wanted = new TreeMap<>();
        config.deploymentsOn(switchId).forEach((name, deployment) -> wanted.put(name, resolved.get(deployment)));
        return wanted;
    }
}
