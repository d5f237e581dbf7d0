package org.oko.firewall.odl;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashMap;
import java.util.Map;
import org.oko.plugin.api.SwitchId;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Remembers which priority each rule has on a switch, so that a restart or a reconnect sends nothing. It is only a
 * hint: without it the rules get fresh priorities, in one atomic change.
 */
record PriorityFiles(Path folder) {
    private static final Logger LOG = LoggerFactory.getLogger(PriorityFiles.class);

    Map<String, Integer> read(SwitchId id) {
        Map<String, Integer> priorities = new HashMap<>();
        try {
            if (Files.exists(file(id))) {
                Json.parse(Files.readAllBytes(file(id))).properties()
                    .forEach(rule -> priorities.put(rule.getKey(), rule.getValue().asInt()));
            }
        } catch (IOException | UncheckedIOException e) {
            LOG.warn("The rule priorities of {} cannot be read, and are assigned afresh", id, e);
        }
        return priorities;
    }

    void write(SwitchId id, Map<String, Integer> priorities) {
        try {
            if (priorities.isEmpty()) {
                Files.deleteIfExists(file(id));
            } else {
                Path draft = Files.write(Files.createDirectories(folder).resolve("draft"),
                    Json.bytes(Json.of(priorities)));
                Files.move(draft, file(id), StandardCopyOption.ATOMIC_MOVE);
            }
        } catch (IOException e) {
            LOG.warn("The rule priorities of {} were not saved", id, e);
        }
    }

    private Path file(SwitchId id) {
        return folder.resolve(Long.toUnsignedString(id.datapathId()) + ".json");
    }
}
