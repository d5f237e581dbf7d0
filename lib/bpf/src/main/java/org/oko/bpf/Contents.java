package org.oko.bpf;

import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.stream.Stream;

/** The parts of an object, which are all that the ELF code and the verifier see of it. */
public interface Contents {
    int MAX_ELF_SIZE = 16 << 20;
    int MAX_INSTRUCTIONS = 65_535;
    int MAX_MAPS = 64;
    /** Longer frames are shown to a program cut to this length. */
    int MAX_FRAME = (1 << 20) - 1;

    /** Puts parts together. */
    @FunctionalInterface
    interface Factory<T extends Contents> {
        T of(List<Insn> code, List<MapDef> maps, ReadOnlyData data, NavigableMap<Integer, SourceLine> lines);
    }

    List<Insn> code();

    /** The maps that the code uses. The index is the map's id. */
    List<MapDef> maps();

    ReadOnlyData data();

    /** A line holds from its instruction up to the next line's. */
    NavigableMap<Integer, SourceLine> lines();

    /**
     * Whether packet reads that the verifier cannot prove safe are checked at run time instead of refused. A read past
     * the end then ends the program with 0.
     */
    default boolean guardedReads() {
        return data().guardedReads();
    }

    /** The helpers that the code calls anywhere, in the order of their numbers. */
    default Stream<Helper> helpers() {
        return code().stream().filter(insn -> insn.opcode() == Insn.CALL && insn.src() == 0)
            .map(Insn::imm).filter(Helper::exists).map(Helper::of).distinct().sorted();
    }

    default Optional<SourceLine> sourceOf(int instruction) {
        return Optional.ofNullable(lines().floorEntry(instruction)).map(Map.Entry::getValue);
    }
}
