package org.oko.plugin.openflow.wire;

import io.netty.buffer.ByteBuf;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.oko.packet.IpAddress;
import org.oko.packet.IpPrefix;
import org.oko.pipeline.Tenancy;

/**
 * The end of a tenant's {@link StageHeader}. Each list starts with a be16 count.
 *
 * <pre>be16 guaranteed | be16 greatest | be64 bytes a second | prefixes | VLANs | ports | uplinks</pre>
 */
final class TenancyBytes {
    private TenancyBytes() {
    }

    static Tenancy read(ByteBuf in) {
        int guaranteed = in.readUnsignedShort();
        int greatest = in.readUnsignedShort();
        long bytesPerSecond = in.readLong();
        try {
            return new Tenancy(
                list(in, () -> new IpPrefix(new IpAddress(in.readLong(), in.readLong()), in.readUnsignedByte())),
                list(in, in::readUnsignedShort), list(in, () -> Wire.readString(in)),
                list(in, () -> Wire.readString(in)), guaranteed, greatest, bytesPerSecond);
        } catch (IllegalArgumentException e) {
            throw new MalformedMessageException(e.getMessage(), e);
        }
    }

    static void write(ByteBuf out, Tenancy tenancy) {
        out.writeShort(tenancy.guaranteed()).writeShort(tenancy.greatest()).writeLong(tenancy.bytesPerSecond());
        out.writeShort(tenancy.prefixes().size());
        tenancy.prefixes().forEach(prefix -> out.writeBytes(prefix.address().mappedBytes()).writeByte(prefix.length()));
        out.writeShort(tenancy.vlans().size());
        tenancy.vlans().forEach(out::writeShort);
        for (List<String> names : List.of(tenancy.ports(), tenancy.uplinks())) {
            out.writeShort(names.size());
            names.forEach(name -> Wire.writeString(out, name));
        }
    }

    private static <T> List<T> list(ByteBuf in, Supplier<T> reader) {
        return Stream.generate(reader).limit(in.readUnsignedShort()).toList();
    }
}
