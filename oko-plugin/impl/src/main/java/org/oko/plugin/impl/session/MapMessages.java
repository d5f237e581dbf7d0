package org.oko.plugin.impl.session;

import java.util.List;
import java.util.function.Consumer;
import org.oko.bpf.MapType;
import org.oko.pipeline.Capabilities.Feature;
import org.oko.pipeline.MapEntry;
import org.oko.plugin.api.SwitchException;
import org.oko.plugin.api.SwitchException.Reason;
import org.oko.plugin.impl.reconcile.Instance;
import org.oko.plugin.impl.reconcile.MapRef;
import org.oko.plugin.impl.reconcile.Profile;
import org.oko.plugin.openflow.wire.Dialect;
import org.oko.plugin.openflow.wire.Extension;
import org.oko.plugin.openflow.wire.Reply;

/** Map operations in the messages that one switch understands. Each refuses what that switch cannot do safely. */
record MapMessages(Channel channel, Profile profile) {
    Batch update(Batch batch, MapRef map, List<MapEntry> entries) {
        Instance.requireFit(map.def(), entries);
        return batch.add("an update of map '" + map.def().name() + "' (room for " + map.def().maxEntries()
            + " entries)",
            Dialect.UpdateMap.split(map.program(), map.map(), map.def().keySize(), map.def().valueSize(), entries));
    }

    /** An array cannot lose an entry, so there it is zeroed. */
    Batch delete(Batch batch, MapRef map, List<byte[]> keys) {
        requireKeys(map, keys);
        if (map.def().type() == MapType.ARRAY) {
            byte[] zero = new byte[map.def().valueSize()];
            return update(batch, map, keys.stream().map(key -> new MapEntry(key, zero)).toList());
        }
        require(Feature.MAP_LOOKUP_DELETE, "delete entries of", map);
        return batch.add("a deletion from map '" + map.def().name() + "'",
            Extension.delete(map.program(), map.map(), map.def().keySize(), keys));
    }

    Batch lookup(MapRef map, List<byte[]> keys) {
        requireKeys(map, keys);
        return profile.has(Feature.MAP_LOOKUP_DELETE) ? new Batch().add("a lookup in map '" + map.def().name() + "'",
            Extension.lookup(map.program(), map.map(), map.def().keySize(), keys)) : dump(map, false);
    }

    Batch dump(MapRef map, boolean clear) {
        String why = profile.whyNoDump(map.def());
        if (!why.isEmpty()) {
            throw new SwitchException(Reason.UNSUPPORTED, "map '" + map.def().name() + "' cannot be read: " + why);
        }
        if (clear) {
            require(Feature.LARGE_DUMPS, "clear", map);
        }
        return Batch.of("a dump of map '" + map.def().name() + "'", profile.has(Feature.LARGE_DUMPS)
            ? Extension.dump(map.program(), map.map(), clear)
            : new Dialect.DumpMaps(map.program(), List.of(map.map())));
    }

    /** Waits for a dump or a lookup, and hands over each part. */
    void await(Channel.Call call, MapRef map, Consumer<Reply.MapData> parts) {
        call.await(reply -> {
            for (Reply.MapData part : reply instanceof Reply.MapDumps dumps ? dumps.maps()
                    : List.of(channel.expect(Reply.MapData.class, reply))) {
                if (!fits(part, map)) {
                    throw channel.fail("it answered for map '" + map.def().name() + "' with entries of other sizes");
                }
                parts.accept(part);
            }
        });
    }

    static boolean fits(Reply.MapData data, MapRef map) {
        return data.count() == 0 || data.keySize() == map.def().keySize() && data.valueSize() == map.def().valueSize();
    }

    private void require(Feature feature, String verb, MapRef map) {
        if (!profile.has(feature)) {
            throw new SwitchException(Reason.UNSUPPORTED,
                "this switch cannot " + verb + " map '" + map.def().name() + "'");
        }
    }

    private static void requireKeys(MapRef map, List<byte[]> keys) {
        for (byte[] key : keys) {
            if (key.length != map.def().keySize()) {
                throw new SwitchException(Reason.REFUSED,
                    "map '" + map.def().name() + "' has keys of " + map.def().keySize() + " bytes, not " + key.length);
            }
        }
    }
}
