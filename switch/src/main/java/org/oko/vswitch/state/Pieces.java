package org.oko.vswitch.state;

import java.io.IOException;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.oko.bpf.BpfObject;
import org.oko.vswitch.store.StateFiles;
import org.oko.vswitch.wire.ErrorCode;
import org.oko.vswitch.wire.In;
import org.oko.vswitch.wire.Out;
import org.oko.vswitch.wire.Refusal;

/**
 * The large parts of the saved state, each in a file that is named after its content. A change of one stage then writes
 * only that stage. The names come before {@code rules}, so pieces reach the disk before the file that names them.
 */
final class Pieces {
    private static final String PREFIX = "piece-";
    private static final int FORMAT = 2;
    /** Anything smaller stands in the file that would name it, which spares a write to the disk. */
    private static final int LEAST_BYTES = 2048;

    /** Some bytes, or the name of the file that holds them. */
    record Piece(String name, byte[] inline) {
        static Piece readFrom(In in) throws Refusal {
            return new Piece(in.string(), in.bytes(in.u32()));
        }

        void writeTo(Out out) {
            out.string(name).u32(inline.length).bytes(inline);
        }
    }

    private final StateFiles files;
    private final Set<String> stored = new HashSet<>();
    /** Those that were stored and are no longer needed, but could not yet be deleted. */
    private final Set<String> stale = new HashSet<>();

    Pieces(StateFiles files) {
        this.files = files;
        files.names().stream().filter(name -> name.startsWith(PREFIX)).forEach(stale::add);
    }

    Piece store(byte[] content) {
        if (content.length < LEAST_BYTES) {
            return new Piece("", content);
        }
        String name = PREFIX + BpfObject.hash(content);
        if (stored.add(name)) {
            stale.remove(name);
            files.write(name, FORMAT, content);
        }
        return new Piece(name, new byte[0]);
    }

    byte[] read(In in) throws Refusal, IOException {
        return read(Piece.readFrom(in));
    }

    byte[] read(Piece piece) throws Refusal, IOException {
        String name = piece.name();
        if (name.isEmpty()) {
            return piece.inline();
        }
        StateFiles.Content content = files.read(name, FORMAT).orElseThrow(() ->
            ErrorCode.MALFORMED.because("Its file " + name + " is missing"));
        stale.remove(name);
        stored.add(name);
        return new In(content.bytes(), ErrorCode.MALFORMED).rest();
    }

    void keepOnly(Stream<Piece> needed) {
        Set<String> names = needed.map(Piece::name).collect(Collectors.toSet());
        stored.stream().filter(name -> !names.contains(name)).forEach(stale::add);
        stored.retainAll(names);
        stale.removeIf(files::remove);
    }
}
