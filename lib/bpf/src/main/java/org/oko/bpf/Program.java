package org.oko.bpf;

import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.oko.bpf.vm.Compiler;
import org.oko.bpf.vm.Interpreter;
import org.oko.bpf.vm.Machine;

/** A verified program bound to its maps. One thread at a time may use it, or any of its maps. */
public interface Program {
    /** Longer frames are shown to the program cut to this length. */
    int MAX_LENGTH = Contents.MAX_FRAME;

    /** A program that counts its work. */
    interface Counting extends Program {
        /** The instructions executed by all runs so far. */
        long instructions();
    }

    /** A program on the virtual machine. */
    class OnMachine implements Program {
        private final Machine machine;

        private OnMachine(Machine machine) {
            this.machine = machine;
        }

        @Override
        public long run(byte[] frame, int offset, int length, long metadata) {
            return machine.run(frame, offset, length, metadata);
        }

        @Override
        public Draft draft() {
            return machine.draft();
        }

        @Override
        public List<BpfMap> maps() {
            return machine.maps();
        }

        @Override
        public BpfMap map(String name) {
            return machine.map(name);
        }

        @Override
        public void onPrint(Consumer<String> printer) {
            machine.onPrint(printer);
        }
    }

    /** Makes an empty map for each one that the object declares, in the order of their ids. */
    static List<BpfMap> createMaps(BpfObject object, LongSupplier clock) {
        return object.maps().stream().map(def -> BpfMap.create(def, clock)).toList();
    }

    /** Verifies the program and compiles it to JVM bytecode. The maps come from {@link BpfMap#create}. */
    static Program compile(BpfObject object, List<BpfMap> maps, LongSupplier clock) {
        return new OnMachine(Compiler.instantiate(object, maps, clock));
    }

    /** Verifies the program and interprets it, which starts at once and runs several times slower. */
    static Counting interpret(BpfObject object, List<BpfMap> maps, LongSupplier clock) {
        var interpreter = new Interpreter(object, maps, clock);
        class Counted extends OnMachine implements Counting {
            Counted() {
                super(interpreter);
            }

            @Override
            public long instructions() {
                return interpreter.instructions();
            }
        }
        return new Counted();
    }

    /** Runs the program on a frame and returns its result; 1 is a match. It allocates only to grow a map. */
    long run(byte[] frame, int offset, int length, long metadata);

    /** The same for a packet whose metadata is 0. */
    default long run(byte[] frame, int offset, int length) {
        return run(frame, offset, length, 0);
    }

    /** What the last run asked to have sent. It is one object for all runs. */
    Draft draft();

    List<BpfMap> maps();

    BpfMap map(String name);

    /** Sets where the lines of the printf helper go. By default they are dropped. */
    void onPrint(Consumer<String> printer);
}
