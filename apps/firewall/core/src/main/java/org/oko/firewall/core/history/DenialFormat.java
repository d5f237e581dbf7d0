package org.oko.firewall.core.history;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.Arrays;
import java.util.Objects;
import org.h2.mvstore.DataUtils;
import org.h2.mvstore.WriteBuffer;
import org.oko.app.history.RecordFormat;
import org.oko.firewall.core.history.DenialLog.Denial;
import org.oko.firewall.core.policy.Flow;
import org.oko.packet.IpAddress;
import org.oko.packet.IpPrefix;

/** The stored form of a denial. */
final class DenialFormat implements RecordFormat<Denial> {
    @Override
    public byte[] write(Denial denial) {
        Flow flow = denial.flow();
        ByteBuffer out = new WriteBuffer(256).putVarLong(denial.time().toEpochMilli()).putVarInt(flow.protocol())
            .put(flow.source().mappedBytes()).put(flow.destination().mappedBytes()).putVarInt(flow.first())
            .putVarInt(flow.second()).putVarInt(denial.enforced() ? 1 : 0)
            .put(String.join("\n", denial.switchId(), denial.zone(), denial.reason(),
                Objects.requireNonNullElse(denial.rule(), "")).getBytes(StandardCharsets.UTF_8)).getBuffer();
        return Arrays.copyOf(out.array(), out.position());
    }

    /** No name has a control character, so a line feed can part them. */
    @Override
    public Denial read(ByteBuffer in) {
        Instant time = Instant.ofEpochMilli(DataUtils.readVarLong(in));
        Flow flow = new Flow(DataUtils.readVarInt(in), new IpAddress(in.getLong(), in.getLong()),
            new IpAddress(in.getLong(), in.getLong()), DataUtils.readVarInt(in), DataUtils.readVarInt(in));
        boolean enforced = DataUtils.readVarInt(in) == 1;
        String[] names = new String(in.array(), in.position(), in.remaining(), StandardCharsets.UTF_8).split("\n", -1);
        return new Denial(time, names[0], names[1], flow, names[2], names[3].isEmpty() ? null : names[3], enforced);
    }

    @Override
    public long endMillis(Denial denial) {
        return denial.time().toEpochMilli();
    }

    @Override
    public boolean concerns(Denial denial, IpPrefix prefix) {
        return prefix.contains(denial.flow().source()) || prefix.contains(denial.flow().destination());
    }
}
