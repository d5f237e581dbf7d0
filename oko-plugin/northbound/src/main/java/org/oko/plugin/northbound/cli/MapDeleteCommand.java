package org.oko.plugin.northbound.cli;

import java.util.List;
import org.apache.karaf.shell.api.action.Argument;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.lifecycle.Service;

/** {@code oko:map-delete}. */
@Service
@Command(scope = "oko", name = "map-delete", description = "Delete keys from a map of one switch.")
public final class MapDeleteCommand extends MapCommand {
    @Argument(index = 3, name = "key", required = true, multiValued = true, description = "The keys.")
    List<String> keys;

    @Override
    void run() {
        northbound.maps().delete(request(null, null, keys, List.of()));
        say("Deleted.");
    }
}
