package org.oko.vswitch.jvm;

import java.util.concurrent.atomic.AtomicInteger;
import org.oko.bpf.Draft;
import org.oko.bpf.Program;

/** A loaded program, with its count of runs and the maps that wait for a push. */
final class Filter {
    private final Program program;
    private final AtomicInteger marks = new AtomicInteger();
    private long runs;

    Filter(Program program) {
        this.program = program;
    }

    boolean accepts(Frame frame, long metadata) {
        runs++;
        return program.run(frame.data(), frame.offset(), frame.length(), metadata) == 1;
    }

    Draft draft() {
        return program.draft();
    }

    /** Returns whether these are the first marks since the last were taken. */
    boolean mark(int maps) {
        return (marks.get() & maps) != maps && marks.getAndAccumulate(maps, (old, added) -> old | added) == 0;
    }

    int takeMarks() {
        return marks.getAndSet(0);
    }

    long runs() {
        return runs;
    }
}
