package org.oko.bench.compile;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import org.oko.bench.Benchmark;
import org.oko.bench.Run;
import org.oko.bpf.BpfObject;
import org.oko.bpf.Program;
import org.oko.bpf.Target;
import org.oko.cli.FailedException;
import org.oko.compiler.client.CompilerClient;
import org.oko.compiler.client.HttpCompilerClient;
import org.oko.compiler.core.CompileException;
import org.oko.compiler.core.Compiler;
import org.oko.compiler.core.Compiler.Backend;
import org.oko.compiler.core.SignatureSet;
import org.oko.compiler.server.Sidecar;
import org.oko.p0f.Database;
import org.oko.p0f.Fingerprint;
import org.oko.p0f.Signature;
import org.oko.p0f.Specimen;

/** The direct back end beside the clang path, on the SYN signatures of p0f's database. */
public final class CompileBenchmark implements Benchmark {
    private static final int MERGED = 64;
    private static final int WARM_UP = 5000;
    private static final int SAMPLES = 1000;

    @FunctionalInterface
    private interface Step {
        void run(int round) throws CompileException;
    }

    private final Compiler compiler = new Compiler();
    private final List<Signature> signatures = new ArrayList<>();
    private final List<byte[]> syns = new ArrayList<>();

    @Override
    public void run(Run run) throws Exception {
        Database.installed().entries().stream().filter(entry -> !entry.synAck()).map(Database.Entry::signature)
            .forEach(signatures::add);
        if (signatures.size() <= MERGED) {
            throw new FailedException("this benchmark needs the database of p0f; install p0f");
        }
        var random = new Random(1);
        Collections.shuffle(signatures, random);
        for (Signature signature : signatures) {
            Specimen.of(signature, 4, false, random).ifPresent(syns::add);
            Specimen.of(signature, 6, false, random).ifPresent(syns::add);
        }
        for (Target target : List.of(Target.EXTENDED, Target.UPSTREAM)) {
            run.progress("Compiling for " + target.label());
            compare(run, target);
        }
        merging(run);
    }

    private void compare(Run run, Target target) throws Exception {
        List<BpfObject> fromClang = new ArrayList<>();
        double clang = microseconds(0, run.quick() ? 5 : 15,
            round -> fromClang.add(compile(List.of(signatures.get(round)), target, Backend.CLANG)));
        double direct = microseconds(WARM_UP, SAMPLES,
            round -> compile(List.of(Signature.parse(text(round))), target, Backend.DIRECT).elf());
        String suffix = " (" + target.label() + ")";
        run.atLeast("signature to verified ELF" + suffix, 1e6 / direct, 1e6 / clang, "programs/s", 100);
        run.atLeast("the same over HTTP" + suffix, 1e6 / overHttp(target), 1e6 / clang, "programs/s", 20);

        double ours = 0;
        double theirs = 0;
        double[] worst = {0, 1};
        for (int i = 0; i < fromClang.size(); i++) {
            Program.Counting one = load(compile(List.of(signatures.get(i)), target, Backend.DIRECT));
            Program.Counting other = load(fromClang.get(i));
            for (byte[] syn : syns) {
                double[] pair = {cost(one, syn), cost(other, syn)};
                ours += pair[0];
                theirs += pair[1];
                worst = pair[0] / pair[1] > worst[0] / worst[1] ? pair : worst;
            }
        }
        int runs = fromClang.size() * syns.size();
        run.atMost("instructions a SYN, mean" + suffix, ours / runs, theirs / runs, "instructions", 1);
        run.atMost("instructions a SYN, worst ratio" + suffix, worst[0], worst[1], "instructions", 1);
    }

    /** The cache has no room, so each request is compiled. */
    private double overHttp(Target target) throws Exception {
        String token = UUID.randomUUID().toString();
        Path tokenFile = Files.writeString(Files.createTempFile("oko-bench", ".token"), token);
        try (var sidecar = new Sidecar(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), token, compiler,
                new Sidecar.Capacity(1, 1, 0));
                var client = new HttpCompilerClient(List.of(sidecar.url()), tokenFile,
                    HttpCompilerClient.Patience.DEFAULT)) {
            return microseconds(WARM_UP / 2, SAMPLES, round ->
                client.compileSignatures(List.of(new CompilerClient.Entry(text(round), 0)), false, target).join());
        } finally {
            Files.delete(tokenFile);
        }
    }

    /** The SYNs are those of the database's other systems, so most share their layout with some of the 64. */
    private void merging(Run run) throws CompileException {
        List<Signature> set = signatures.subList(0, MERGED);
        List<byte[]> others = syns.stream()
            .filter(syn -> set.stream().noneMatch(one -> one.matches(Fingerprint.of(syn).orElseThrow()))).toList();
        double alone = 0;
        for (Signature signature : set) {
            alone += meanCost(List.of(signature), others) / MERGED;
        }
        run.atMost("a non-matching SYN, 64 signatures against one", meanCost(set, others), alone, "instructions", 3);
    }

    private double meanCost(List<Signature> set, List<byte[]> frames) throws CompileException {
        Program.Counting program = load(compile(set, Target.EXTENDED, Backend.DIRECT));
        return frames.stream().mapToLong(frame -> cost(program, frame)).average().orElseThrow();
    }

    private String text(int round) {
        return signatures.get(round % signatures.size()).toString();
    }

    private BpfObject compile(List<Signature> set, Target target, Backend backend) throws CompileException {
        return compiler.compile(SignatureSet.of(set, false), target, backend).object();
    }

    private static Program.Counting load(BpfObject object) {
        return Program.interpret(object, Program.createMaps(object, () -> 0), () -> 0);
    }

    private static long cost(Program.Counting program, byte[] frame) {
        long before = program.instructions();
        program.run(frame, 0, frame.length);
        return program.instructions() - before;
    }

    private static double microseconds(int warmUp, int samples, Step step) throws CompileException {
        for (int round = 0; round < warmUp; round++) {
            step.run(round);
        }
        double[] times = new double[samples];
        for (int round = 0; round < samples; round++) {
            long start = System.nanoTime();
            step.run(round);
            times[round] = (System.nanoTime() - start) / 1e3;
        }
        return Run.median(times);
    }
}
