package org.oko.vswitch.kernel;

import static org.oko.vswitch.kernel.sys.FixedCode.number;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.oko.packet.IpAddress;
import org.oko.packet.IpPrefix;
import org.oko.packet.PrefixTable;
import org.oko.pipeline.TenantUsage;
import org.oko.vswitch.datapath.Owners;
import org.oko.vswitch.kernel.sys.MapHandle;
import org.oko.vswitch.kernel.sys.Words;

/** Writes {@code struct owners} of {@code memory.h}, and reads each CPU's {@code struct meter}. */
final class KernelTenants implements AutoCloseable {
    private static final IpAddress FIRST = new IpAddress(0, 0);
    private static final IpAddress LAST = new IpAddress(-1, -1);
    private static final Comparator<IpAddress> ASCENDING = Comparator.comparing(IpAddress::high, Long::compareUnsigned)
        .thenComparing(IpAddress::low, Long::compareUnsigned);
    private static final int SHARE_SIZE = number("sizeof.share");

    /** A tenant's program in the array of programs, or 0, and how much of a frame its filter programs can read. */
    record Placed(Owners.Tenant tenant, int slot, int reach) { }

    private record Written(ByteBuffer plan, Owners owners) { }

    private final MapHandle meters;
    private final ByteBuffer memory;
    private final Map<Integer, String> portNames = new HashMap<>();
    private final Map<Integer, Written> plans = new HashMap<>();
    private Map<Integer, String> seated = Map.of();

    KernelTenants(int cpus) {
        meters = MapHandle.create("oko_meters", MapHandle.Shape.memory(number("sizeof.meter"), cpus));
        memory = meters.memory();
    }

    MapHandle meters() {
        return meters;
    }

    /** Comes before the port's first packet, so that a tenant's is never taken for nobody's. */
    synchronized void name(int port, String name) {
        portNames.put(port, name);
        plans.values().forEach(this::writePorts);
    }

    /** Fills in the plan that no packet follows. A tenant that takes another's id starts with clean accounts. */
    synchronized void write(Control control, Owners owners, List<Placed> tenants) {
        ByteBuffer plan = control.idleMemory();
        plan.putShort(number("plan.has_tenants"), (short) (tenants.isEmpty() ? 0 : 1))
            .putShort(number("plan.is_metered"), (short) (owners.isMetered() ? 1 : 0));
        Map<Integer, String> names = new HashMap<>();
        int base = number("plan.owners");
        for (Placed placed : tenants) {
            Owners.Tenant tenant = placed.tenant();
            names.put(tenant.id(), tenant.stage().header().name());
            if (!names.get(tenant.id()).equals(seated.get(tenant.id()))) {
                shares(tenant.id()).forEach(share -> memory.put(share, new byte[SHARE_SIZE]));
            }
            int at = termsOf(tenant);
            plan.putInt(at + number("tenant.slot"), placed.slot())
                .putInt(at + number("tenant.reach"), Math.min(placed.reach(), Scratch.MAX_FRAME))
                .putShort(at + number("tenant.guaranteed"), (short) tenant.terms().guaranteed())
                .putShort(at + number("tenant.greatest"), (short) tenant.terms().greatest())
                .putLong(at + number("tenant.bytes_a_second"), tenant.terms().bytesPerSecond());
        }
        seated = names;
        int vlans = base + number("owners.of_vlan");
        plan.put(vlans, new byte[number("VLANS") * Short.BYTES]);
        owners.vlans().forEach((vlan, tenant) -> plan.putShort(vlans + vlan * Short.BYTES, tenant.shortValue()));
        plans.put(control.idlePlan(), new Written(plan, owners));
        writePorts(plans.get(control.idlePlan()));
        writeSteps(plan, base, owners.addresses());
    }

    TenantUsage usage(int tenant) {
        return shares(tenant).mapToObj(at -> new TenantUsage(read(at, "packets"), read(at, "nanos"),
                read(at, "over_share"), read(at, "sent_bytes"), read(at, "over_send_rate"), read(at, "out_of_bounds")))
            .reduce(TenantUsage.NONE, TenantUsage::plus);
    }

    @Override
    public void close() {
        meters.close();
    }

    private long read(int share, String field) {
        return (long) Words.LONGS.getOpaque(memory, share + number("share." + field));
    }

    private IntStream shares(int tenant) {
        return IntStream.range(0, meters.shape().entries())
            .map(cpu -> cpu * meters.stride() + number("meter.shares") + (tenant - 1) * SHARE_SIZE);
    }

    private static int termsOf(Owners.Tenant tenant) {
        return number("plan.owners") + number("owners.tenants") + (tenant.id() - 1) * number("sizeof.tenant");
    }

    private void writePorts(Written written) {
        int ports = number("plan.owners") + number("owners.of_port");
        written.owners().ports(portNames).forEach((port, tenant) ->
            written.plan().putShort(ports + (port - 1) * Short.BYTES, tenant.shortValue()));
        Map<Integer, Integer> homes = written.owners().homePorts(portNames);
        written.owners().tenants().forEach(tenant ->
            written.plan().putInt(termsOf(tenant) + number("tenant.home_port"), homes.getOrDefault(tenant.id(), 0)));
    }

    /** IPv4 is searched as its mapped range, which no IPv6 prefix holds. */
    private static void writeSteps(ByteBuffer plan, int base, PrefixTable addresses) {
        NavigableSet<IpAddress> edges = new TreeSet<>(ASCENDING);
        edges.add(FIRST);
        Stream.concat(Stream.of(IpPrefix.ANY_V4), addresses.stream().map(PrefixTable.Entry::prefix)).forEach(prefix -> {
            IpAddress last = prefix.last();
            edges.add(prefix.address());
            edges.add(new IpAddress(last.high() + (last.low() == -1 ? 1 : 0), last.low() + 1));
        });
        List<IpAddress> steps = new ArrayList<>();
        for (IpAddress edge : edges) {
            if (steps.isEmpty() || addresses.valueOf(edge) != addresses.valueOf(steps.getLast())) {
                steps.add(edge);
            }
        }
        int stride = Integer.highestOneBit(steps.size() - 1);
        plan.putInt(base + number("owners.stride"), stride);
        for (int index = 0; index < Math.max(1, 2 * stride); index++) {
            IpAddress start = index < steps.size() ? steps.get(index) : LAST;
            int at = base + number("owners.steps") + index * number("sizeof.step");
            plan.putLong(at, start.high()).putLong(at + Long.BYTES, start.low())
                .putLong(at + 2 * Long.BYTES, addresses.valueOf(start));
        }
    }
}
