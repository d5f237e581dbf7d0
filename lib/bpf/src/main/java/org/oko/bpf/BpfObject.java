package org.oko.bpf;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReference;
import org.oko.bpf.elf.ObjectReader;
import org.oko.bpf.elf.ObjectWriter;
import org.oko.bpf.verify.Analysis;
import org.oko.bpf.verify.Proof;

/** A filter program with its maps: the contents of an ELF object. Immutable, and not yet known to be safe. */
public final class BpfObject implements Contents {
    private final List<Insn> code;
    private final List<MapDef> maps;
    private final ReadOnlyData data;
    private final NavigableMap<Integer, SourceLine> lines;
    private final AtomicReference<byte[]> elf = new AtomicReference<>();
    private final AtomicReference<Proof> proof = new AtomicReference<>();

    private BpfObject(List<Insn> code, List<MapDef> maps, ReadOnlyData data, NavigableMap<Integer, SourceLine> lines) {
        if (code.size() > MAX_INSTRUCTIONS) {
            throw new BpfException("the program has " + code.size() + " instructions; the limit is "
                + MAX_INSTRUCTIONS);
        }
        if (maps.size() > MAX_MAPS) {
            throw new BpfException("the program has " + maps.size() + " maps; the limit is " + MAX_MAPS);
        }
        this.code = List.copyOf(code);
        this.maps = List.copyOf(maps);
        this.data = data;
        this.lines = Collections.unmodifiableNavigableMap(new TreeMap<>(lines));
    }

    /** Makes an object of its parts. */
    public static BpfObject of(List<Insn> code, List<MapDef> maps, ReadOnlyData data,
            NavigableMap<Integer, SourceLine> lines) {
        return new BpfObject(code, maps, data, lines);
    }

    /** Reads an ELF object, or throws a {@link BpfException} that says what is wrong with it. */
    public static BpfObject parse(byte[] elf) {
        byte[] copy = elf.clone();
        BpfObject object = ObjectReader.read(copy, BpfObject::new);
        object.elf.set(copy);
        return object;
    }

    /** The SHA-256 of an ELF object, in hex. */
    public static String hash(byte[] elf) {
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(elf));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every JDK has SHA-256", e);
        }
    }

    public String hash() {
        return hash(elf());
    }

    /** The bytes that were parsed, or else a fresh object file, which is the same for the same contents. */
    public byte[] elf() {
        return elf.updateAndGet(known -> known == null ? ObjectWriter.write(this) : known).clone();
    }

    /** The same program, written anew without DWARF. It keeps layouts and source lines. */
    public BpfObject compact() {
        BpfObject copy = of(code, maps, data, lines);
        copy.proof.set(proof.get());
        return copy;
    }

    @Override
    public List<Insn> code() {
        return code;
    }

    @Override
    public List<MapDef> maps() {
        return maps;
    }

    public Optional<MapDef> findMap(String name) {
        return maps.stream().filter(map -> map.name().equals(name)).findFirst();
    }

    public MapDef map(String name) {
        return findMap(name).orElseThrow(() -> new BpfException("the program has no map '" + name + "'; it has "
            + maps.stream().map(MapDef::name).toList()));
    }

    public int mapId(String name) {
        MapDef wanted = map(name);
        int id = 0;
        while (maps.get(id) != wanted) {
            id++;
        }
        return id;
    }

    @Override
    public ReadOnlyData data() {
        return data;
    }

    /** The global {@code const volatile} integers, which {@link #withConstants} can change. */
    public Map<String, Long> constants() {
        return data.values();
    }

    /** A variant of the program with other constants. It has to be verified again. */
    public BpfObject withConstants(Map<String, Long> values) {
        return of(code, maps, data.with(values), lines);
    }

    /** What our verifier proved of the program, worked out once. Throws a {@link RefusedException} if it is unsafe. */
    public Proof proof() {
        return proof.updateAndGet(known -> known != null ? known
            : RecentProofs.of(this, () -> Analysis.prove(this, LengthPrologue.entryOf(code))));
    }

    /** Whether the program is safe: it ends, and touches only memory that is its own. */
    public Verdict verdict() {
        try {
            proof();
            return new Verdict(null, List.of());
        } catch (RefusedException e) {
            return e.verdict();
        }
    }

    @Override
    public NavigableMap<Integer, SourceLine> lines() {
        return lines;
    }
}
