package org.oko.plugin.openflow.wire;

import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.oko.pipeline.Match;
import org.oko.pipeline.StageDefinition;

/**
 * A stage as STAGE_SET and STAGE_LIST carry it.
 *
 * <pre>be16 number | be16 flags | be32 order | be64 cleared metadata | name | be16 count | matches</pre>
 *
 * @param clearedMetadata the bits of the metadata that are set to 0 when a packet enters
 * @param traffic the OXM fields of each match that selects packets for the stage; none for all packets
 */
public record StageHeader(int number, int flags, int order, long clearedMetadata, String name,
        List<ByteBuffer> traffic) {
    /** Where goto-table leads out of a stage, to the next one. */
    public static final int NEXT_STAGE = 0xfe;

    private static final int DELETE = 1;
    private static final int FAILS_CLOSED = 8;
    private static final int BYPASSED_LOCALLY = 256;
    private static final int BROKEN = 512;

    public static StageHeader of(int number, StageDefinition stage, long clearedMetadata) {
        List<Match> traffic = stage.traffic().contains(Match.ANY) ? List.of() : stage.traffic();
        return new StageHeader(number, stage.failsClosed() ? FAILS_CLOSED : 0, stage.order(), clearedMetadata,
            stage.id().name(), traffic.stream().map(Oxm::encode).map(ByteBuffer::wrap).toList());
    }

    /** Without what only a switch says. */
    public StageHeader asSet() {
        return new StageHeader(number, flags & FAILS_CLOSED, order, clearedMetadata, name, traffic);
    }

    public boolean failsClosed() {
        return (flags & FAILS_CLOSED) != 0;
    }

    /** Whether the switch's own operator has taken the stage out. */
    public boolean isBypassedLocally() {
        return (flags & BYPASSED_LOCALLY) != 0;
    }

    /** Whether a rule names a saved program that the kernel refused, so that the switch cannot run the stage. */
    public boolean isBroken() {
        return (flags & BROKEN) != 0;
    }

    static StageHeader read(ByteBuf in) {
        StageHeader header = new StageHeader(in.readUnsignedShort(), in.readUnsignedShort(), in.readInt(),
            in.readLong(), Wire.readString(in), new ArrayList<>());
        for (int left = in.readUnsignedShort(); left > 0; left--) {
            header.traffic.add(ByteBuffer.wrap(Wire.readMatch(in)));
        }
        return header;
    }

    void write(ByteBuf out, boolean delete) {
        out.writeShort(number).writeShort(delete ? DELETE : flags).writeInt(order).writeLong(clearedMetadata);
        Wire.writeString(out, name);
        out.writeShort(traffic.size());
        traffic.forEach(fields -> Wire.writeMatch(out, fields.array()));
    }
}
