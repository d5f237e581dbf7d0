package org.oko.vswitch.state;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.oko.packet.PrefixTable;
import org.oko.vswitch.wire.ErrorCode;
import org.oko.vswitch.wire.In;
import org.oko.vswitch.wire.Out;
import org.oko.vswitch.wire.Refusal;

/**
 * The saved contents of prefix maps. Each is a chain of {@link Pieces}: a whole table and the differences that came
 * after it, so that a small change of a large set writes little.
 */
final class SavedPrefixes {
    private static final int MOST_PIECES = 32;

    /** The spare bytes are how much more the differences may take before the table is saved whole again. */
    private record Chain(PrefixTable table, List<Pieces.Piece> pieces, int spareBytes) { }

    private final Pieces pieces;
    private final Map<SwitchMap, Chain> chains = new HashMap<>();

    SavedPrefixes(Pieces pieces) {
        this.pieces = pieces;
    }

    /** Stores what a change brings, while the map still has its old contents. */
    void store(PrefixChange change) {
        Chain last = chains.get(change.map());
        int size = change.bytes().length;
        if (!change.isDifference()) {
            chains.put(change.map(), whole(change.contents(), change.bytes()));
        } else if (isCurrent(change.map()) && last.pieces().size() < MOST_PIECES && size <= last.spareBytes()) {
            chains.put(change.map(), new Chain(change.contents(),
                Stream.concat(last.pieces().stream(), Stream.of(pieces.store(change.bytes()))).toList(),
                last.spareBytes() - size));
        }
    }

    void write(SwitchMap map, Out out) {
        if (!isCurrent(map)) {
            chains.put(map, whole(map.prefixes(), map.prefixes().toBytes()));
        }
        out.u8(chains.get(map).pieces().size());
        chains.get(map).pieces().forEach(piece -> piece.writeTo(out));
    }

    /** Gives the map what {@link #write} wrote. */
    void read(SwitchMap map, In in) throws Refusal, IOException {
        List<Pieces.Piece> chain = new ArrayList<>();
        for (int count = in.u8(); count > 0; count--) {
            chain.add(Pieces.Piece.readFrom(in));
        }
        PrefixTable table = PrefixTable.EMPTY;
        int spareBytes = 0;
        // From the end, so that the large table is gone through once.
        for (int index = chain.size() - 1; index >= 0; index--) {
            byte[] bytes = pieces.read(chain.get(index));
            spareBytes += index == 0 ? bytes.length : -bytes.length;
            try {
                table = table.xor(PrefixTable.fromBytes(bytes));
            } catch (IllegalArgumentException e) {
                throw ErrorCode.MALFORMED.because(e.getMessage());
            }
        }
        map.hold(table);
        chains.put(map, new Chain(table, chain, spareBytes));
    }

    /** Forgets all other maps, and returns the pieces that these need. */
    Stream<Pieces.Piece> keepOnly(Collection<SwitchMap> maps) {
        chains.keySet().retainAll(new HashSet<>(maps));
        return chains.values().stream().flatMap(chain -> chain.pieces().stream());
    }

    private boolean isCurrent(SwitchMap map) {
        return chains.containsKey(map) && chains.get(map).table().equals(map.prefixes());
    }

    private Chain whole(PrefixTable table, byte[] bytes) {
        return new Chain(table, List.of(pieces.store(bytes)), bytes.length);
    }
}
