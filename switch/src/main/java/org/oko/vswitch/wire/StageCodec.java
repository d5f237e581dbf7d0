package org.oko.vswitch.wire;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.oko.pipeline.Match;
import org.oko.vswitch.flow.StageHeader;

/** The body of STAGE_SET, which is also an entry of the list of stages. */
public final class StageCodec {
    public static final int DELETE = 1;
    public static final int BYPASSED_LOCALLY = 256;
    public static final int BROKEN = 512;

    private static final int FAILS_CLOSED = 8;
    private static final int TENANT = 16;
    private static final int MAX_MATCHES = 256;

    /** A STAGE_SET. To delete, it needs only the id. */
    public record StageSet(StageHeader header, boolean deletes) { }

    private StageCodec() {
    }

    public static StageSet read(In in) throws Refusal {
        int id = in.u16();
        int flags = in.u16();
        int order = in.u32();
        long clearedMetadata = in.u64();
        String name = in.string();
        int count = in.u16();
        if (count > MAX_MATCHES) {
            throw ErrorCode.LIMIT.because("A stage has at most " + MAX_MATCHES + " matches, not " + count);
        }
        List<Match> traffic = new ArrayList<>();
        while (traffic.size() < count) {
            traffic.add(MatchCodec.read(in));
        }
        return new StageSet(new StageHeader(id, name, order, traffic, clearedMetadata, (flags & FAILS_CLOSED) != 0,
            (flags & TENANT) == 0 ? Optional.empty() : Optional.of(TenancyCodec.read(in))), (flags & DELETE) != 0);
    }

    public static byte[] write(StageHeader header, int flags) {
        Out out = new Out().u16(header.id())
            .u16(flags | (header.failsClosed() ? FAILS_CLOSED : 0) | (header.tenancy().isPresent() ? TENANT : 0))
            .u32(header.order())
            .u64(header.clearedMetadata()).string(header.name()).u16(header.traffic().size());
        header.traffic().forEach(match -> out.bytes(MatchCodec.write(new Out(), match).toBytes()));
        header.tenancy().ifPresent(tenancy -> TenancyCodec.write(out, tenancy));
        return out.toBytes();
    }
}
