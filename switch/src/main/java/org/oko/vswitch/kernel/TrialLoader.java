package org.oko.vswitch.kernel;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.oko.bpf.BpfException;
import org.oko.bpf.BpfObject;
import org.oko.bpf.MapDef;
import org.oko.pipeline.Match;
import org.oko.vswitch.datapath.DatapathException;
import org.oko.vswitch.datapath.DatapathProvider;
import org.oko.vswitch.datapath.Pipeline;
import org.oko.vswitch.flow.Flow;
import org.oko.vswitch.flow.FlowAction;
import org.oko.vswitch.flow.Instructions;
import org.oko.vswitch.flow.Ports;
import org.oko.vswitch.kernel.sys.KernelException;
import org.oko.vswitch.kernel.sys.ProgramHandle;

/** Has the kernel verify programs, on a datapath that has no ports and leaves nothing behind. */
public final class TrialLoader implements AutoCloseable {
    /** More than a packet searches whole, so that a large map still gets the code of one. */
    private static final int SHRUNK_ENTRIES = 2048;

    private final Pins pins = new Pins(null);
    private final Shared shared;

    public TrialLoader(DatapathProvider.Config config) throws IOException {
        shared = new Shared(config, pins);
    }

    /** Returns how many instructions the verifier went through for the datapath's own code. */
    public int loadDatapath() throws DatapathException {
        Instructions all = new Instructions(List.of(FlowAction.RUN_STAGES, new FlowAction.Output(Ports.NORMAL, 0),
            new FlowAction.Output(Ports.HOLD, 0), new FlowAction.Output(Ports.CONTROLLER, Scratch.MAX_FRAME)), 0, 0,
            Instructions.STOP);
        Flow rule = new Flow(1, 0, 0, Match.ANY, 0, all, 0, Flow.Options.NONE, 0);
        try (Counters counters = new Counters(shared, pins);
                Dispatcher dispatcher = new Dispatcher(shared, counters, program -> 0)) {
            dispatcher.commit(new Pipeline(Map.of(0, List.of(rule)), List.of()));
            return Math.max(dispatcher.verifiedInstructions(), shared.requireTenants());
        } catch (KernelException e) {
            throw new DatapathException(e.getMessage(), e);
        }
    }

    /** The same for a filter program. Its maps are made small. */
    public int load(byte[] elf) throws DatapathException {
        List<KernelMap> maps = new ArrayList<>();
        try {
            BpfObject object = BpfObject.parse(elf);
            object.maps().forEach(def -> maps.add(KernelMap.open(pins, "", shrunk(def), () -> 0)));
            try (ProgramHandle program = FilterCode.load(1, object, maps, shared)) {
                return program.verifiedInstructions();
            }
        } catch (KernelException | BpfException e) {
            throw new DatapathException(e.getMessage(), e);
        } finally {
            maps.forEach(KernelMap::close);
        }
    }

    @Override
    public void close() {
        shared.close();
    }

    private static MapDef shrunk(MapDef def) {
        return def.type().isSketch() ? def : new MapDef(def.name(), def.type(), def.keySize(), def.valueSize(),
            Math.min(def.maxEntries(), SHRUNK_ENTRIES), def.hashFunctions());
    }
}
