package org.oko.plugin.northbound.cli;

import java.util.List;
import org.apache.karaf.shell.api.action.Argument;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.oko.plugin.northbound.inspect.Maps;

/** {@code oko:map-lookup}. */
@Service
@Command(scope = "oko", name = "map-lookup", description = "Look up keys in a map.")
public final class MapLookupCommand extends MapCommand {
    @Argument(index = 3, name = "key", required = true, multiValued = true, description = "The keys.")
    List<String> keys;

    @Override
    void run() {
        Maps.Found found = northbound.maps().get(request(null, null, keys, List.of()));
        print(found.entries());
        found.missing().forEach(key -> say("No entry for " + key));
    }
}
