package org.oko.plugin.openflow.wire;

import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.oko.pipeline.Match;
import org.oko.pipeline.StageDefinition;
import org.oko.pipeline.Tenancy;

/**
 * A stage as STAGE_SET and STAGE_LIST carry it.
 *
 * <pre>be16 number | be16 flags | be32 order | be64 cleared metadata | name | be16 count | matches | tenancy</pre>
 *
 * @param clearedMetadata the bits of the metadata that are set to 0 when a packet enters
 * @param traffic the OXM fields of each match that selects packets for the stage; none for all packets
 */
public record StageHeader(int number, int flags, int order, long clearedMetadata, String name,
        List<ByteBuffer> traffic, Optional<Tenancy> tenancy) {
    /** Where goto-table leads out of a stage, to the next one. */
    public static final int NEXT_STAGE = 0xfe;

    private static final int DELETE = 1;
    private static final int FAILS_CLOSED = 8;
    private static final int TENANT = 16;
    private static final int BYPASSED_LOCALLY = 256;
    private static final int BROKEN = 512;

    public static StageHeader of(int number, StageDefinition stage, long clearedMetadata) {
        boolean ofTenant = stage.tenancy().isPresent();
        List<Match> traffic = ofTenant || stage.traffic().contains(Match.ANY) ? List.of() : stage.traffic();
        return new StageHeader(number, (stage.failsClosed() ? FAILS_CLOSED : 0) | (ofTenant ? TENANT : 0),
            stage.order(), clearedMetadata, stage.id().name(),
            traffic.stream().map(Oxm::encode).map(ByteBuffer::wrap).toList(), stage.tenancy());
    }

    /** Without what only a switch says. */
    public StageHeader asSet() {
        return new StageHeader(number, flags & (FAILS_CLOSED | TENANT), order, clearedMetadata, name, traffic, tenancy);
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
            in.readLong(), Wire.readString(in), new ArrayList<>(), Optional.empty());
        for (int left = in.readUnsignedShort(); left > 0; left--) {
            header.traffic.add(ByteBuffer.wrap(Wire.readMatch(in)));
        }
        return (header.flags & TENANT) == 0 ? header : new StageHeader(header.number, header.flags, header.order,
            header.clearedMetadata, header.name, header.traffic, Optional.of(TenancyBytes.read(in)));
    }

    void write(ByteBuf out, boolean delete) {
        out.writeShort(number).writeShort(delete ? DELETE : flags).writeInt(order).writeLong(clearedMetadata);
        Wire.writeString(out, name);
        out.writeShort(traffic.size());
        traffic.forEach(fields -> Wire.writeMatch(out, fields.array()));
        tenancy.filter(terms -> !delete).ifPresent(terms -> TenancyBytes.write(out, terms));
    }
}
