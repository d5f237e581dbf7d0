package org.oko.plugin.northbound.cli;

import java.util.List;
import org.apache.karaf.shell.api.action.Argument;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.lifecycle.Service;
import org.oko.plugin.northbound.model.Entry;

/** {@code oko:map-update}. */
@Service
@Command(scope = "oko", name = "map-update", description = "Write an entry to a map of one switch.")
public final class MapUpdateCommand extends MapCommand {
    @Argument(index = 3, name = "key", required = true, description = "The key, such as 10.0.0.1 or a=1,b=2.")
    String key;

    @Argument(index = 4, name = "value", required = true, description = "The value, in the same form.")
    String value;

    @Override
    void run() {
        northbound.maps().update(request(null, null, List.of(), List.of(new Entry(key, value))));
        say("Written.");
    }
}
