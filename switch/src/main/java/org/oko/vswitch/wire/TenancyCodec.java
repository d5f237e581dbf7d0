package org.oko.vswitch.wire;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.oko.packet.IpAddress;
import org.oko.packet.IpPrefix;
import org.oko.pipeline.Tenancy;
import org.oko.pipeline.TenantUsage;

/** The end of a tenant's STAGE_SET, and an entry of USAGE_REPLY. */
public final class TenancyCodec {
    private interface Reader<T> {
        T read() throws Refusal;
    }

    private TenancyCodec() {
    }

    public static byte[] write(String stage, TenantUsage usage) {
        return new Out().string(stage).u64(usage.packets()).u64(usage.cpuNanos()).u64(usage.overShare())
            .u64(usage.sentBytes()).u64(usage.overSendRate()).u64(usage.outOfBounds()).toBytes();
    }

    static void write(Out out, Tenancy tenancy) {
        out.u16(tenancy.guaranteed()).u16(tenancy.greatest()).u64(tenancy.bytesPerSecond());
        write(out, tenancy.prefixes(), prefix -> out.bytes(prefix.address().mappedBytes()).u8(prefix.length()));
        write(out, tenancy.vlans(), out::u16);
        write(out, tenancy.ports(), out::string);
        write(out, tenancy.uplinks(), out::string);
    }

    private static <T> void write(Out out, List<T> items, Consumer<T> writer) {
        out.u16(items.size());
        items.forEach(writer);
    }

    static Tenancy read(In in) throws Refusal {
        int guaranteed = in.u16();
        int greatest = in.u16();
        long bytesPerSecond = in.u64();
        try {
            return new Tenancy(list(in, () -> new IpPrefix(new IpAddress(in.u64(), in.u64()), in.u8())),
                list(in, in::u16), list(in, in::string), list(in, in::string), guaranteed, greatest, bytesPerSecond);
        } catch (IllegalArgumentException e) {
            throw ErrorCode.MALFORMED.because(e.getMessage());
        }
    }

    private static <T> List<T> list(In in, Reader<T> reader) throws Refusal {
        List<T> items = new ArrayList<>();
        for (int left = in.u16(); left > 0; left--) {
            items.add(reader.read());
        }
        return items;
    }
}
