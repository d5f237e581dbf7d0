package org.oko.deployments.rules;

import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import org.oko.app.stage.SetContents;
import org.oko.app.stage.SetUse;
import org.oko.deployments.model.Config;
import org.oko.deployments.model.Deployment;

/** A config whose deployments have been resolved and hashed once, for all switches. */
public final class Releases {
    private final Config config;
    private final Map<Deployment, Release> resolved = new IdentityHashMap<>();
    private final Map<String, List<String>> warnings = new TreeMap<>();

    public Releases(Config config) {
        this.config = config;
        config.deploymentsAndCandidates().forEach(one -> resolved.put(one, Release.of(one, config)));
        config.deployments().forEach(one -> warnings.put(one.name(), one.warnings()));
    }

    private Releases(Releases bare, Function<List<SetUse>, SetContents> sets) {
        config = bare.config;
        warnings.putAll(bare.warnings);
        bare.resolved.forEach((one, release) -> resolved.put(one, release.with(sets.apply(one.sets()))));
    }

    /** These releases with the contents of their sets, or empty while any is being loaded. */
    public Optional<Releases> with(Function<List<SetUse>, SetContents> sets) {
        return Optional.of(new Releases(this, sets))
            .filter(all -> all.resolved.values().stream().noneMatch(release -> release.sets().loading()));
    }

    /** A deployment that names each set. */
    public Map<String, String> setUsers() {
        Map<String, String> users = new TreeMap<>();
        config.deploymentsAndCandidates().forEach(one ->
            one.sets().forEach(use -> users.putIfAbsent(use.name(), "'" + one.name() + "'")));
        return users;
    }

    public List<String> warnings(String deployment) {
        return warnings.getOrDefault(deployment, List.of());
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
