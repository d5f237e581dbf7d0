package org.oko.plugin.openflow.wire;

import com.google.common.collect.Lists;
import io.netty.buffer.ByteBuf;
import java.util.List;
import org.oko.pipeline.MapEntry;

/** The experimenter requests that every Oko switch understands. */
public sealed interface Dialect extends Request {
    int subtype();

    /** Writes what follows the experimenter id and the subtype. */
    void writePayload(ByteBuf out);

    @Override
    default int type() {
        return Wire.EXPERIMENTER;
    }

    @Override
    default void writeBody(ByteBuf out) {
        writePayload(out.writeInt(Wire.DIALECT).writeInt(subtype()));
    }

    /** LOAD_PROG. */
    record LoadProgram(int program, byte[] elf) implements Dialect {
        public static final int MAX_ELF = Wire.MAX_MESSAGE - Wire.EXPERIMENTER_HEADER - 8;

        @Override
        public int subtype() {
            return 31;
        }

        @Override
        public void writePayload(ByteBuf out) {
            out.writeShort(program).writeZero(2).writeInt(elf.length).writeBytes(elf);
        }
    }

    /** UPDATE_MAP. Every entry has the given sizes. */
    record UpdateMap(int program, int map, int keySize, int valueSize, List<MapEntry> entries) implements Dialect {
        private static final int ROOM = Wire.MAX_MESSAGE - Wire.EXPERIMENTER_HEADER - 16;

        /** As many messages as the entries need. */
        public static List<UpdateMap> split(int program, int map, int keySize, int valueSize, List<MapEntry> entries) {
            return Lists.partition(entries, Math.max(1, ROOM / (keySize + valueSize))).stream()
                .map(part -> new UpdateMap(program, map, keySize, valueSize, part)).toList();
        }

        @Override
        public int subtype() {
            return 32;
        }

        @Override
        public void writePayload(ByteBuf out) {
            out.writeShort(program).writeShort(map).writeInt(keySize).writeInt(valueSize).writeInt(entries.size());
            entries.forEach(entry -> out.writeBytes(entry.key()).writeBytes(entry.value()));
        }
    }

    /** DUMP_MAP_REQUEST. */
    record DumpMaps(int program, List<Integer> maps) implements Dialect {
        /** Harmless on any switch. An Oko switch answers (1,5), or (1,10) to a slave. */
        public static final DumpMaps PROBE = new DumpMaps(0, List.of());

        @Override
        public int subtype() {
            return 33;
        }

        @Override
        public void writePayload(ByteBuf out) {
            out.writeShort(program).writeShort(maps.size());
            maps.forEach(out::writeShortLE);
        }

        @Override
        public boolean hasReply() {
            return true;
        }
    }
}
