package org.oko.bpf.upstream;

import static org.oko.bpf.Insn.R2;

import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.oko.bpf.Alu;
import org.oko.bpf.BpfException;
import org.oko.bpf.BpfObject;
import org.oko.bpf.Finding;
import org.oko.bpf.Insn;
import org.oko.bpf.LengthPrologue;
import org.oko.bpf.MapType;
import org.oko.bpf.RefusedException;
import org.oko.bpf.Verdict;
import org.oko.bpf.upstream.Image.Definition;

/** Predicts what the upstream switch does with an object, and makes objects that it runs correctly. */
public final class UpstreamSwitch {
    /** The paths that an object may cost upstream's verifier, which keeps 16 KB for each and never frees them. */
    public static final int PATH_BUDGET = 8192;
    /** What is left of one OpenFlow message for the object. */
    public static final int MAX_ELF_SIZE = 65_535 - 24;

    private static final int KILOBYTES_A_PATH = 16;
    private static final int DUMP_ROOM = 65_535 - 20 - 16;

    private UpstreamSwitch() {
    }

    /** Upstream's verdict on the object as it is, with a warning for each way in which an accepted one does harm. */
    public static Verdict predict(byte[] elf) {
        BpfObject object = null;
        List<Finding> warnings = new ArrayList<>();
        try {
            object = BpfObject.parse(elf);
            object.proof();
        } catch (RefusedException e) {
            Finding unsafe = e.finding();
            warnings.add(new Finding(unsafe.instruction(), unsafe.code(), unsafe.source(),
                "unsafe: " + unsafe.problem(), unsafe.cure()));
        } catch (BpfException e) {
            warnings.add(Finding.of("cannot be proved safe: " + e.getMessage(), ""));
        }
        try {
            Image image = load(elf);
            warnings.addAll(hazards(image, Explorer.MAX_PATHS));
            if (object != null) {
                warnings.addAll(wrongResults(object));
            }
            image.maps().stream().filter(map -> map.type() == MapType.HASH.id()
                && map.entries() * (map.keySize() + map.valueSize()) > DUMP_ROOM)
                .forEach(map -> warnings.add(Finding.of("a dump of map '" + map.name() + "' can exceed one message, "
                    + "which corrupts the channel", "never dump it, or keep it within " + DUMP_ROOM + " bytes")));
            return new Verdict(null, warnings);
        } catch (Rejection rejection) {
            return new Verdict(rejection.finding(object), List.of());
        }
    }

    /** Adds the prologue and the work-arounds to a safe program, and refuses what they cannot cure. */
    public static BpfObject prepare(BpfObject object) {
        object.helpers().filter(helper -> !helper.isBasic()).findFirst().ifPresent(helper -> {
            throw new RefusedException(Finding.of("it calls oko_" + helper.label()
                + ", and upstream Oko has no programs that answer", "use our own switch"));
        });
        BpfObject rewritten = LengthPrologue.entryOf(object.code()) > 0 ? object.compact() : Rewriter.rewrite(object);
        BpfObject sent = rewritten.elf().length <= MAX_ELF_SIZE ? rewritten
            : BpfObject.of(rewritten.code(), rewritten.maps(), rewritten.data(), new TreeMap<>());
        try {
            List<Finding> hazards = hazards(load(sent.elf()), PATH_BUDGET + 1);
            if (!hazards.isEmpty()) {
                throw new RefusedException(hazards.getFirst());
            }
        } catch (Rejection rejection) {
            throw new RefusedException(rejection.finding(rewritten));
        }
        sent.proof();
        return sent;
    }

    /** The paths that upstream's verifier walks in an object that it accepts. */
    public static int paths(byte[] elf) {
        try {
            return new Explorer(load(elf)).explore(Explorer.MAX_PATHS);
        } catch (Rejection rejection) {
            throw new RefusedException(rejection.finding(null));
        }
    }

    private static Image load(byte[] elf) {
        if (elf.length > MAX_ELF_SIZE) {
            throw new Rejection(-1, "the object has " + elf.length + " bytes, and one message holds " + MAX_ELF_SIZE,
                "strip it, or make the program smaller");
        }
        Image image = new Image(elf);
        CodeChecks.check(image.code());
        return image;
    }

    /** What would crash or exhaust the switch, or make the controller's view of its maps false. */
    private static List<Finding> hazards(Image image, int pathLimit) {
        List<Finding> hazards = new ArrayList<>();
        int paths = new Explorer(image).explore(pathLimit);
        if (paths > Explorer.MAX_PATHS) {
            throw new Rejection(-1, "its verifier would walk more than " + Explorer.MAX_PATHS + " paths and run out "
                + "of memory", "replace branches that rejoin with arithmetic");
        }
        if (paths > PATH_BUDGET) {
            hazards.add(Finding.of("costly: upstream's verifier walks " + (paths > pathLimit ? "more than "
                + PATH_BUDGET + " paths" : paths + " paths and keeps " + paths * KILOBYTES_A_PATH / 1024 + " MB")
                + ", and the budget is " + PATH_BUDGET, "replace branches that rejoin with arithmetic such as "
                + "oko_select(); early returns are cheap"));
        }
        int machineCode = MachineCodeSize.of(image);
        if (machineCode > MachineCodeSize.BUFFER) {
            hazards.add(Finding.of("it makes " + machineCode + " bytes of machine code, and upstream crashes above "
                + MachineCodeSize.BUFFER, "make the program smaller"));
        }
        for (Definition map : image.maps()) {
            boolean overflows = map.type() == MapType.COUNT_MIN.id() && map.hashFunctions() > map.entries();
            if (map.type() == MapType.BLOOM_FILTER.id() || overflows) {
                hazards.add(Finding.of("map '" + map.name() + "' is a " + (overflows ? "sketch with more rows than "
                    + "columns" : "Bloom filter") + ", which crashes upstream under traffic",
                    "use a count-min sketch that is wider than it is deep, or a hash map"));
            }
        }
        if (image.maps().size() > 1) {
            hazards.add(Finding.of("it has " + image.maps().size() + " maps, and upstream can silently take any of "
                + "them for the first", "use one map for this target"));
        }
        return hazards;
    }

    /** The faults that the rewriting would have cured. */
    private static List<Finding> wrongResults(BpfObject object) {
        List<Finding> findings = new ArrayList<>();
        String cure = "compile it for the upstream target, or upload it through the controller";
        if (object.verdict().accepted() && object.proof().entry() == 0
                && (object.proof().live(0) >> R2 & 1) != 0) {
            findings.add(Finding.of("it uses the length, which upstream always gives as 8", cure));
        }
        IntStream.range(0, object.code().size()).filter(pc -> {
            Insn insn = object.code().get(pc);
            return insn.form() == Insn.Form.ALU && !insn.usesSource()
                && (insn.alu() == Alu.DIV || insn.alu() == Alu.MOD);
        }).findFirst().ifPresent(pc -> findings.add(Finding.at(object, pc,
            "upstream fails a division by an immediate whenever r0 is 0", cure)));
        return findings;
    }
}
