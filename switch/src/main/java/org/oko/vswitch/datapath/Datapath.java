package org.oko.vswitch.datapath;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.oko.bpf.BpfMap;
import org.oko.bpf.BpfObject;
import org.oko.bpf.MapDef;
import org.oko.packet.PrefixTable;
import org.oko.pipeline.RuleStats;
import org.oko.pipeline.TenantUsage;
import org.oko.vswitch.flow.Flow;
import org.oko.vswitch.flow.FlowAction;

/**
 * What moves packets by the agent's tables. The agent makes one call at a time, those on maps included, while packets
 * flow; keeping the two apart is the datapath's job. Only during {@link #load}, {@link #commit} and
 * {@link #setPrefixes}, which are slow, may it also use open maps and take marks.
 *
 * <p>On start-up the agent opens the maps, loads the programs and commits the rules that it saved, all under their old
 * ids, and then calls {@link #start}. A datapath that outlived the last agent goes on forwarding meanwhile.
 *
 * <p>A packet starts in table 0 with metadata 0. In each table the rules are tried in the order given, and the first
 * applies whose match holds and whose program, if it has one, returns 1. A miss drops the packet.
 */
public interface Datapath extends AutoCloseable {
    /** The ordinal is the code in the capabilities reply. */
    enum Kind {
        JVM, KERNEL
    }

    /** What packets cause. Calls may come from any thread, and never block. */
    interface Listener {
        /**
         * A rule sent a packet to the controller.
         *
         * @param metadata as it was before that rule's own write
         * @param frame holds the first {@code captured} bytes of the {@code length}, and is valid during the call only
         */
        void packetIn(Flow flow, int inPort, long metadata, byte[] frame, int offset, int captured, int length);

        /** A SEND_MAPS action ran. Further ones need no call until the agent has taken the program's marks. */
        void mapsMarked(int program);
    }

    Kind kind();

    /** Whether the maps and counters of the last agent are still there. */
    boolean resumed();

    /** Whether an open map is the one that the last agent left, with its entries. */
    default boolean kept(long mapId) {
        return false;
    }

    /** Starts forwarding and reporting, and discards whatever the last agent left that this one has not claimed. */
    void start(Listener listener) throws DatapathException;

    /** The ports as they are now. */
    List<Port> ports();

    /** Nothing if its ports are fixed. */
    Optional<PortSet> portSet();

    /** Is shown each socket to a controller before that connects, to keep the rules off it. Any thread may call it. */
    default void spare(int controller, Socket socket, InetSocketAddress remote) throws IOException {
        // Only in host mode do the agent's own packets meet the rules.
    }

    /** Refuses, before anything is allocated, maps that would not fit beside the open ones once all are full. */
    default void requireRoom(List<MapDef> maps) throws DatapathException {
        requireRoom(maps, 0);
    }

    /** The same with new contents for prefix maps, of this much {@link PrefixTable#memory}, beside the old ones. */
    void requireRoom(List<MapDef> maps, long prefixBytes) throws DatapathException;

    /**
     * Returns the map that the last agent left under this id, or else a new and empty one. A prefix map lists nothing:
     * the caller keeps what it gives to {@link #setPrefixes}.
     */
    BpfMap openMap(long id, MapDef def) throws DatapathException;

    /**
     * Replaces the contents of open prefix maps, by their ids: each packet sees the old ones in all of them or the new,
     * and after the return only the new. If it throws, the old ones stay. On start-up it is given every prefix map.
     */
    void setPrefixes(Map<Long, PrefixTable> contents) throws DatapathException;

    /** Frees a map that no loaded program uses. */
    void deleteMap(long id);

    /** Verifies and loads a program. The maps are open ones, in the order of the object's map ids. */
    void load(int program, BpfObject object, List<Long> mapIds) throws DatapathException;

    /** Frees a program that no committed rule names. */
    void unload(int program);

    /**
     * Replaces all rules at once: each packet sees the old tables or the new, and after the return only the new. If it
     * throws, the old ones stay.
     */
    void commit(Pipeline pipeline) throws DatapathException;

    /** Commits OpenFlow's tables and no stages. */
    default void commit(Map<Integer, List<Flow>> tables) throws DatapathException {
        commit(new Pipeline(tables, List.of()));
    }

    /** Returns and clears the maps that SEND_MAPS actions have marked, as a bit for each map id. */
    int takeMarks(int program);

    /** Applies outputs to a frame from the controller. The port is a real one, or {@code Ports.CONTROLLER}. */
    void packetOut(int inPort, List<FlowAction.Output> outputs, byte[] frame);

    /** What a rule has matched. That stays readable after its removal, until {@link #forget}; then it is zero. */
    RuleStats flowCounters(long flowId);

    void forget(long flowId);

    long runs(int program);

    /** What the tenant of a committed stage has used. */
    TenantUsage usage(int stage);

    /** What the kernel's verifier spent on a program, or for 0 on the costliest set of tables. 0 if there is none. */
    default int verifiedInstructions(int program) {
        return 0;
    }

    TableCounters tableCounters(int table);

    PortCounters portCounters(int port);

    /** What the datapath has lost on the way to the agent, by a name such as {@code ring_buffer_full}. */
    Map<String, Long> losses();

    /** In host mode, lets everything pass from this time of {@link System#nanoTime} on, or for 0 never. */
    default void endTrialAt(long time) {
        // Other datapaths have no trials.
    }

    /** Stops forwarding for good, and takes everything off the interfaces. {@link #close} follows. */
    void detach() throws DatapathException;

    /** Lets go. A datapath that can outlive the agent goes on forwarding. */
    @Override
    void close();
}
