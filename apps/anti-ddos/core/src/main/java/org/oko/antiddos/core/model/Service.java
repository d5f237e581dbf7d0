package org.oko.antiddos.core.model;

import java.util.Arrays;
import java.util.List;
import org.oko.app.Names;
import org.oko.app.stage.SetUse;
import org.oko.packet.IpPrefix;

/**
 * Destinations that are watched and defended together.
 *
 * @param ports empty for all
 * @param allowed sources that are never touched
 * @param sets named sets of sources that are dropped, or never touched
 */
public record Service(String name, List<IpPrefix> prefixes, List<Integer> ports, List<IpPrefix> allowed,
        Thresholds thresholds, Response response, List<SetUse> sets) {
    public Service {
        prefixes = prefixes.stream().distinct().sorted().toList();
        ports = ports.stream().distinct().sorted().toList();
        allowed = allowed.stream().distinct().sorted().toList();
        sets = Names.sorted(sets, SetUse::name);
        if (sets.stream().map(SetUse::name).distinct().count() < sets.size()) {
            throw new IllegalArgumentException("Service '" + name + "' both blocks and allows one set");
        }
        if (prefixes.isEmpty()) {
            throw new IllegalArgumentException("Service '" + name + "' needs at least one prefix");
        }
    }

    public Service(String name, List<IpPrefix> prefixes, List<Integer> ports, List<IpPrefix> allowed,
            Thresholds thresholds, Response response) {
        this(name, prefixes, ports, allowed, thresholds, response, List.of());
    }

    /** A service with the defaults. */
    public static Service of(String name, String... prefixes) {
        return new Service(name, Arrays.stream(prefixes).map(IpPrefix::parse).toList(), List.of(), List.of(),
            Thresholds.DEFAULT, Response.DEFAULT);
    }

    public Service with(Thresholds other) {
        return new Service(name, prefixes, ports, allowed, other, response, sets);
    }

    public Service with(Response other) {
        return new Service(name, prefixes, ports, allowed, thresholds, other, sets);
    }
}
