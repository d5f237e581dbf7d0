package org.oko.vswitch.kernel;

import static org.oko.vswitch.kernel.sys.FixedCode.number;

import java.math.BigInteger;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.stream.IntStream;
import org.oko.pipeline.Match;
import org.oko.vswitch.kernel.sys.MapHandle;
import org.oko.vswitch.kernel.sys.Words;

/** The block of memory through which an agent steers its programs, {@code struct control} of {@code memory.h}. */
final class Control implements AutoCloseable {
    static final int MAX_PORTS = number("MAX_PORTS");
    static final int MAX_STAGES = number("MAX_STAGES");
    static final int EDITOR_SLOT = number("EDITOR_SLOT");
    static final int TABLES_SLOT = number("TABLES_SLOT");
    static final int TENANTS_SLOT = number("TENANTS_SLOT");
    static final int FIRST_STAGE_SLOT = number("FIRST_STAGE_SLOT");

    /**
     * Which programs a packet meets.
     *
     * @param reach how many bytes of a frame they can read
     * @param selector the slot of the program that picks among the stages that do not see all packets, or 0
     * @param slots the stages' programs, in order
     * @param always the places of the stages that see all packets
     */
    record Plan(int reach, int selector, int[] slots, BitSet always) { }

    private final MapHandle map = MapHandle.create("oko_control", MapHandle.Shape.memory(number("sizeof.control"), 1));
    private final ByteBuffer memory = map.memory();
    private final BitSet ports = new BitSet();

    MapHandle map() {
        return map;
    }

    /** The number of the plan that no packet follows. */
    int idlePlan() {
        return 1 - memory.getInt(number("control.current_plan"));
    }

    /** The memory of that plan. */
    ByteBuffer idleMemory() {
        return memory.slice(number("control.plans") + idlePlan() * number("sizeof.plan"), number("sizeof.plan"))
            .order(memory.order());
    }

    /** Writes the idle plan, and has the next packet follow it. */
    void follow(Plan plan) {
        int idle = idlePlan();
        idleMemory().putInt(number("plan.reach"), Math.min(plan.reach(), Scratch.MAX_FRAME))
            .putInt(number("plan.selector"), plan.selector())
            .putInt(number("plan.words"), Math.ceilDiv(plan.slots().length, Long.SIZE))
            .put(number("plan.always"), Arrays.copyOf(plan.always().toByteArray(), MAX_STAGES / Byte.SIZE))
            .put(number("plan.slots"), MapHandle.ints(plan.slots()));
        Words.INTS.setVolatile(memory, number("control.current_plan"), idle);
    }

    /** Gives a port its interface, or with index 0 takes it away. */
    void setPort(int port, int interfaceIndex) {
        int index = port - 1;
        ports.set(index, interfaceIndex != 0);
        Words.INTS.setVolatile(memory, number("control.devices") + index * Integer.BYTES, interfaceIndex);
        int word = index / Long.SIZE;
        Words.LONGS.setVolatile(memory, number("control.present") + word * Long.BYTES,
            Arrays.copyOf(ports.toLongArray(), word + 1)[word]);
        Words.INTS.setVolatile(memory, number("control.highest_port"), ports.length());
    }

    /** The interface of a port, or 0. */
    int interfaceOf(int port) {
        return port < 1 || port > MAX_PORTS ? 0 : memory.getInt(number("control.devices") + (port - 1) * Integer.BYTES);
    }

    /** The ports that have interfaces. */
    IntStream ports() {
        return portsAt(number("control.present"));
    }

    /** Describes the frame that the agent is about to run. It is an answer of that tenant's, unless that is 0. */
    void inject(int inPort, boolean toTables, int answerOf, long now) {
        memory.putLong(number("control.injected.in_port"), inPort).putLong(number("control.injected.now"), now)
            .putLong(number("control.injected.answer_of"), answerOf)
            .putLong(number("control.injected.origin"), number(toTables ? "AGENT_TO_TABLES" : "AGENT_TO_NORMAL"));
    }

    /** Has the frame that the agent is about to run arrive at a port's interface. */
    void injectAtIngress(int port) {
        memory.putLong(number("control.injected.in_port"), port)
            .putLong(number("control.injected.origin"), number("AGENT_TO_INGRESS"));
    }

    /** The ports that the frame was for. */
    IntStream injectedOutputs() {
        return portsAt(number("control.injected.outputs"));
    }

    /** The time is that of {@link System#nanoTime}, or 0 for no end. */
    void endTrialAt(long time) {
        Words.LONGS.setVolatile(memory, number("control.trial_ends"), time);
    }

    /** Lets a connection pass ahead of all rules, in place of the last one to that controller. */
    void spare(int controller, InetSocketAddress local, InetSocketAddress remote, InetAddress nextHop) {
        int at = number("control.connections") + controller * number("sizeof.connection");
        Words.INTS.setVolatile(memory, at + number("connection.type"), 0);
        putAddress(at + number("connection.local"), local.getAddress());
        putAddress(at + number("connection.remote"), remote.getAddress());
        putAddress(at + number("connection.next_hop"), nextHop);
        memory.putInt(at + number("connection.ports"), local.getPort() << Short.SIZE | remote.getPort());
        Words.INTS.setVolatile(memory, at + number("connection.type"),
            remote.getAddress() instanceof Inet4Address ? Match.IPV4 : Match.IPV6);
    }

    @Override
    public void close() {
        map.close();
    }

    private void putAddress(int at, InetAddress address) {
        BigInteger bits = new BigInteger(1, address.getAddress());
        memory.putLong(at, bits.shiftRight(Long.SIZE).longValue()).putLong(at + Long.BYTES, bits.longValue());
    }

    private IntStream portsAt(int offset) {
        return BitSet.valueOf(memory.slice(offset, MAX_PORTS / Byte.SIZE)).stream().map(index -> index + 1);
    }
}
