package org.oko.plugin.northbound.cli;

import java.util.List;
import java.util.stream.Stream;
import org.apache.karaf.shell.api.action.Argument;
import org.apache.karaf.shell.api.action.Completion;
import org.apache.karaf.shell.api.action.Option;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.plugin.northbound.inspect.MapRequest;
import org.oko.plugin.northbound.model.Entry;
import org.oko.plugin.northbound.model.MapText;

/** The arguments that name a map. */
public abstract class MapCommand extends OkoCommand {
    @Argument(index = 0, name = "switch", required = true, description = "The switch.")
    @Completion(Choices.Switches.class)
    String switchId;

    @Argument(index = 1, name = "deployment", required = true,
        description = "DEPLOYMENT or DEPLOYMENT/INSTANCE; with --stage, an instance of that stage.")
    @Completion(Choices.DeploymentNames.class)
    String owner;

    @Argument(index = 2, name = "map", required = true, description = "The map.")
    @Completion(Choices.MapNames.class)
    String map;

    @Option(name = "--stage", description = "The stage of an app's map.")
    @Completion(Choices.Stages.class)
    String stage;

    final MapRequest request(@Nullable Integer limit, @Nullable String cursor, List<String> keys, List<Entry> entries) {
        if (stage != null) {
            return new MapRequest(switchId, null, stage, owner, map, limit, cursor, keys, entries);
        }
        String[] names = owner.split("/", 2);
        return new MapRequest(switchId, names[0], null, names.length == 2 ? names[1] : null, map, limit, cursor, keys,
            entries);
    }

    static void print(List<MapText.Shown> entries) {
        if (!entries.isEmpty()) {
            table(fields(entries.getFirst()).map(MapText.Named::name).toList(), entries,
                entry -> fields(entry).map(MapText.Named::value).toList());
        }
    }

    private static Stream<MapText.Named> fields(MapText.Shown entry) {
        return Stream.concat(entry.keyFields().stream(), entry.valueFields().stream());
    }
}
