package org.oko.dapper.core.offline;

import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.oko.bpf.Program;
import org.oko.dapper.core.program.DapperProgram;
import org.oko.pipeline.MapEntry;

/** Runs the program as the switch's {@code jvm} datapath does. */
final class JvmRunner implements Runner {
    private final Program program;
    private long now;

    JvmRunner() {
        LongSupplier clock = () -> now;
        program = Program.compile(DapperProgram.EXTENDED, Program.createMaps(DapperProgram.EXTENDED, clock), clock);
    }

    @Override
    public int run(Batch batch, int next, int end) {
        for (int at = next; at < end; at++) {
            now = batch.times[at];
            if (program.run(batch.headers, batch.offsets[at], batch.lengths[at]) == 1) {
                return at + 1;
            }
        }
        return end;
    }

    @Override
    public void put(String map, MapEntry entry) {
        program.map(map).update(entry.key(), entry.value());
    }

    @Override
    public void forEach(String map, Consumer<byte[]> visitor) {
        program.map(map).forEach((key, value) -> visitor.accept(value));
    }

    @Override
    public void drain(String queue, Consumer<byte[]> visitor) {
        program.map(queue).drain((key, value) -> visitor.accept(value));
    }

    @Override
    public void close() {
        // Its maps are on the heap.
    }
}
