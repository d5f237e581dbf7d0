package org.oko.plugin.northbound.cli;

import java.util.ArrayList;
import java.util.List;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Option;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.oko.plugin.northbound.inspect.MapRequest;
import org.oko.plugin.northbound.inspect.Maps;
import org.oko.plugin.northbound.model.MapText;

/** {@code oko:map-dump}. */
@Service
@Command(scope = "oko", name = "map-dump", description = "Show the entries of a map, a column for each field.")
public final class MapDumpCommand extends MapCommand {
    @Option(name = "--limit", description = "The most entries to show. 100 by default.")
    int limit = 100;

    @Override
    void run() {
        if (limit < 1) {
            throw new IllegalArgumentException("--limit must be at least 1");
        }
        List<MapText.Shown> entries = new ArrayList<>();
        Maps.Page page = null;
        while (page == null || page.nextCursor() != null && entries.size() < limit) {
            page = northbound.maps().list(request(Math.min(limit - entries.size(), MapRequest.MAX_BATCH),
                page == null ? null : page.nextCursor(), List.of(), List.of()));
            entries.addAll(page.entries());
        }
        print(entries);
        say(entries.size() + " of " + page.total() + " entries");
    }
}
