package org.oko.compiler.core;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.oko.bpf.Target;
import org.oko.compiler.core.Compiler.Backend;
import org.oko.p0f.Fingerprint;
import org.oko.p0f.Signature;
import org.oko.p0f.Specimen;
import org.oko.p0f.Ttl;
import org.oko.p0f.Window;
import org.oko.packet.Headers;
import org.oko.packet.PacketBuilder;

class BackendsTest {
    private static final int SCALE = Boolean.getBoolean("oko.long") ? 10 : 1;
    private static final Signature LINUX = Signature.parse("*:64:0:*:mss*20,7:mss,sok,ts,nop,ws:df,id+:0");
    private static final Signature BARE = Signature.parse("*:64:0:0:*,0:::0");

    @ParameterizedTest
    @CsvSource({"DIRECT,EXTENDED,150", "DIRECT,UPSTREAM,60", "CLANG,EXTENDED,2", "CLANG,UPSTREAM,2"})
    void pastedRawSigsMatchTheirPacketsAndNoNearMisses(Backend backend, Target target, int rounds) throws Exception {
        var syns = new Syns(3);
        var random = new Random(4);
        // The upstream switch has no room for the C that walks all 24 options.
        int mostOptions = backend == Backend.CLANG && target == Target.UPSTREAM ? 12 : 24;
        for (int round = 0; round < rounds * SCALE; round++) {
            boolean synAck = round % 4 == 1;
            int size = backend == Backend.CLANG ? 20 : 1 + random.nextInt(8);
            List<byte[]> frames = new ArrayList<>();
            List<Signature> signatures = new ArrayList<>();
            while (signatures.size() < size) {
                byte[] frame = syns.exotic(synAck);
                Optional<Fingerprint> packet = Fingerprint.of(frame);
                frames.addAll(Syns.nearMisses(frame));
                packet.filter(seen -> seen.layout().kinds().size() <= mostOptions)
                    .ifPresent(seen -> signatures.add(widened(Signature.parse(seen.rawSig()), seen, random)));
            }
            assertThat(new Matcher(SignatureSet.of(signatures, synAck), target, backend).check(frames))
                .isGreaterThanOrEqualTo(size);
        }
    }

    private static Signature widened(Signature signature, Fingerprint packet, Random random) {
        return switch (random.nextInt(8)) {
            case 0 -> signature.withMss(Signature.ANY);
            case 1 -> signature.withScale(Signature.ANY).withWindow(Window.ANY);
            case 2 -> signature.withTtl(Ttl.atMost(Math.max(1, packet.ttl())));
            case 3 -> signature.withWindow(Window.exact(packet.window()));
            case 4 -> packet.window() % 4 == 0 ? signature.withWindow(new Window(Window.Kind.MODULO, 4)) : signature;
            case 5 -> Signature.parse(signature.toString().replaceAll("^.|.$", "*"));
            default -> signature;
        };
    }

    @Test
    void signaturesThatOverlapInEveryWayKeepTheirOrder() throws Exception {
        var random = new Random(5);
        for (int round = 0; round < 12 * SCALE; round++) {
            List<Signature> signatures = Stream.generate(() -> LINUX
                .withTtl(random.nextBoolean() ? Ttl.atMost(60 + random.nextInt(9))
                    : Ttl.initial(60 + random.nextInt(9)))
                .withMss(random.nextInt(3) == 0 ? Signature.ANY : 1455 + random.nextInt(8))
                .withScale(random.nextInt(8) - 1)
                .withWindow(List.of(Window.ANY, Window.exact(14600), new Window(Window.Kind.MSS, 10),
                    new Window(Window.Kind.MODULO, 2 + random.nextInt(9))).get(random.nextInt(4))))
                .limit(2 + random.nextInt(round % 2 == 0 ? 62 : 20)).toList();
            List<byte[]> frames = signatures.stream().flatMap(signature -> IntStream.range(0, 20).boxed()
                .flatMap(i -> Specimen.of(signature, i % 2 == 0 ? 4 : 6, false, random).stream())).toList();
            var matcher = new Matcher(SignatureSet.of(signatures, false), round % 2 == 0 ? Target.EXTENDED
                : Target.UPSTREAM, Backend.DIRECT);
            assertThat(matcher.check(frames)).isEqualTo(frames.size());
            matcher.check(Syns.nearMisses(frames.getFirst()));
        }
    }

    @ParameterizedTest
    @CsvSource({"DIRECT,EXTENDED", "DIRECT,UPSTREAM", "CLANG,EXTENDED", "CLANG,UPSTREAM"})
    void cutFramesNeverMatchAndOnlyTheExcessOverALimitDoes(Backend backend, Target target) throws Exception {
        var matcher = new Matcher(new SignatureSet(
            List.of(new SignatureSet.Rule(BARE, 0), new SignatureSet.Rule(LINUX, 1000)), false), target, backend);
        byte[] bare = PacketBuilder.tcp("2001:db8::1", 1, "2001:db8::2", 2).vlan(5).extension(60, new byte[6]).ttl(64)
            .seq(1).flags(Headers.SYN | Headers.FIN).build();
        assertThat(matcher.matches(bare)).isTrue();
        for (int length = 0; length < bare.length; length++) {
            assertThat(matcher.matches(Arrays.copyOf(bare, length))).as("cut to %d bytes", length).isFalse();
        }

        byte[] linux = Specimen.of(LINUX, 4, false, new Random(6)).orElseThrow();
        int passed = 0;
        for (int i = 0; i < 20_000; i++) {
            passed += matcher.matches(linux) ? 0 : 1;
            matcher.clock.addAndGet(100_000);
        }
        assertThat(passed).as("two seconds at the limit, and the burst").isEqualTo(2100);
        assertThat(matcher.counter(1, "matched")).isEqualTo(20_000);
        assertThat(matcher.counter(1, "dropped")).isEqualTo(20_000 - passed);
        assertThat(matcher.counter(0, "dropped")).isEqualTo(1);
        matcher.clock.addAndGet(-3_600_000_000_000L);
        assertThat(matcher.matches(linux)).as("after the clock was set back").isFalse();
    }

    @Test
    void aSignatureThatNothingCanReachGetsAWarning() throws Exception {
        var set = SignatureSet.of(List.of(BARE, Signature.parse("4:64:0:1460:1,0:::0"), BARE), false);
        assertThat(new Compiler().compile(set, Target.EXTENDED, Backend.DIRECT).warnings())
            .map(Diagnostic::message).satisfiesExactly(
                first -> assertThat(first).contains("signature 2 (4:64:0:1460:1,0:::0)"),
                second -> assertThat(second).contains("signature 3"));
    }

    @Test
    void theLargestSetCompilesAndGivesTheSameBytesEachTime() throws Exception {
        List<Signature> signatures = new ArrayList<>();
        for (int i = 0; i < SignatureSet.MAX_RULES; i++) {
            signatures.add(LINUX.withWindow(Window.exact(i * 7)));
        }
        Collections.shuffle(signatures, new Random(7));
        var set = SignatureSet.of(signatures, false);
        assertThat(new Compiler().compile(set, Target.EXTENDED, Backend.DIRECT).object().elf())
            .isEqualTo(new Compiler().compile(set, Target.EXTENDED, Backend.DIRECT).object().elf());
    }
}
