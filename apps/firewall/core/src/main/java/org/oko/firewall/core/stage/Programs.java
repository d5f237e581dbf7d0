package org.oko.firewall.core.stage;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.oko.bpf.BpfObject;
import org.oko.bpf.MapDef;

/** The programs that the build compiled, and the names of their maps. */
public final class Programs {
    public static final String CONNECTIONS = "connections";
    public static final String CROWDS = "crowds";
    public static final String LOADS = "loads";
    public static final String TALLIES = "tallies";
    public static final String FURTHER_TALLIES = "further_tallies";
    public static final String RECORDS = "judgements";
    public static final String KILLED = "oko_unsaved_killed";
    public static final String TCP_COPIES = "oko_unsaved_tcp_copies";
    public static final String FLOW_COPIES = "oko_unsaved_flow_copies";

    static final String SETTINGS = "settings";
    static final String LIMITS = "limits";
    /** The only map of the compact tracker. */
    static final String ROWS = "rows";
    static final BpfObject TRACK = load("track.extended.o");
    static final BpfObject COMPACT = load("track.upstream.o");

    private Programs() {
    }

    /** A map of the tracker, with the layouts of its key and value. */
    public static MapDef map(String name) {
        return TRACK.map(name);
    }

    /** The key of an array's element. */
    public static byte[] index(long index) {
        MapDef array = map(SETTINGS);
        byte[] key = new byte[array.keySize()];
        array.key().fields().getFirst().set(key, index);
        return key;
    }

    /** The program's object file with maps of these sizes, and without the weight of source lines. */
    static byte[] sized(BpfObject program, Map<String, Integer> sizes) {
        List<MapDef> maps = program.maps().stream().map(map -> !sizes.containsKey(map.name()) ? map
            : new MapDef(map.name(), map.type(), map.keySize(), map.valueSize(), sizes.get(map.name()), 0, map.key(),
                map.value())).toList();
        return BpfObject.of(program.code(), maps, program.data(), new TreeMap<>()).elf();
    }

    static BpfObject load(String name) {
        try (InputStream in = Programs.class.getResourceAsStream("/bpf/" + name)) {
            if (in == null) {
                throw new IllegalStateException("The build did not produce " + name);
            }
            return BpfObject.parse(in.readAllBytes());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
