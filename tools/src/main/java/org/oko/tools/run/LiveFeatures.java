package org.oko.tools.run;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.stream.Stream;

/**
 * The features and repositories that an operator added in the console. Karaf keeps them only in its bundle cache, which
 * an upgrade drops, so they are copied to the boot configuration at each start.
 */
record LiveFeatures(List<String> features, List<String> repositories) {
    private static final String FEATURES = "liveFeatures";
    private static final String REPOSITORIES = "liveRepositories";

    /** Reads a node that is down, given its {@code org.apache.karaf.features.cfg} as the last start wrote it. */
    static LiveFeatures of(Path base, Properties lastBoot) throws IOException {
        var recorded = new LiveFeatures(list(lastBoot, FEATURES), list(lastBoot, REPOSITORIES));
        Optional<JsonNode> state = karafState(base).filter(found -> found.path("bootDone").asBoolean());
        if (state.isEmpty()) {
            return recorded;
        }
        List<String> booted = list(lastBoot, "featuresBoot");
        // An upgrade brings other versions, so the names alone are kept.
        List<String> features = state.get().path("features").path("root").valueStream().map(JsonNode::asText)
            .filter(requirement -> requirement.startsWith("feature:"))
            .map(requirement -> requirement.replaceAll("^feature:|/.*", ""))
            .filter(name -> recorded.features.contains(name) || !booted.contains(name)).distinct().sorted().toList();
        // The distribution's own repository is a file in etc, named by a UUID.
        return new LiveFeatures(features, state.get().path("repositories").valueStream().map(JsonNode::asText)
            .filter(url -> !url.matches("file:.*/etc/[0-9a-f-]{36}\\.xml")).sorted().toList());
    }

    /** The keys of {@code org.apache.karaf.features.cfg} that boot these after what the node must have anyway. */
    Map<String, String> addedTo(List<String> bootFeatures, String bootRepositories) {
        List<String> further = features.stream().filter(name -> !bootFeatures.contains(name)).toList();
        return Map.of(FEATURES, String.join(",", further), REPOSITORIES, String.join(",", repositories),
            "featuresBoot", String.join(",", Stream.concat(bootFeatures.stream(), further.stream()).toList()),
            "featuresRepositories",
            String.join(",", Stream.concat(Stream.of(bootRepositories), repositories.stream()).toList()));
    }

    private static Optional<JsonNode> karafState(Path base) throws IOException {
        Path cache = base.resolve("data/cache/org.eclipse.osgi");
        if (!Files.isDirectory(cache)) {
            return Optional.empty();
        }
        try (Stream<Path> bundles = Files.list(cache)) {
            for (Path file : bundles.map(bundle -> bundle.resolve("data/state.json")).filter(Files::exists).toList()) {
                try {
                    return Optional.ofNullable(new ObjectMapper().readTree(file.toFile()));
                } catch (JsonProcessingException cutShortByACrash) {
                    return Optional.empty();
                }
            }
        }
        return Optional.empty();
    }

    private static List<String> list(Properties properties, String key) {
        return Stream.of(properties.getProperty(key, "").split(",")).map(String::strip)
            .filter(item -> !item.isEmpty()).toList();
    }
}
