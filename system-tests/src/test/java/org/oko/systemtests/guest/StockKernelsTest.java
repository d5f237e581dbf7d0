package org.oko.systemtests.guest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oko.lab.guest.Nic.Model.VIRTIO_XDP;
import static org.oko.systemtests.Form.LONG;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.oko.antiddos.core.model.Kind;
import org.oko.antiddos.core.model.Mitigation;
import org.oko.antiddos.core.model.Remedy;
import org.oko.antiddos.core.model.Response;
import org.oko.antiddos.core.model.Service;
import org.oko.antiddos.core.model.Settings.Method;
import org.oko.antiddos.core.model.Thresholds;
import org.oko.antiddos.core.stage.CompiledFilter;
import org.oko.antiddos.core.stage.Profile;
import org.oko.antiddos.core.stage.Slots;
import org.oko.antiddos.core.stage.StageBuilder;
import org.oko.bpf.Target;
import org.oko.compiler.core.CSource;
import org.oko.compiler.core.CompileException;
import org.oko.compiler.core.Compiler;
import org.oko.compiler.core.SignatureSet;
import org.oko.dapper.core.program.DapperProgram;
import org.oko.dapper.core.program.Settings;
import org.oko.lab.Lab;
import org.oko.lab.firewall.SamplePolicy;
import org.oko.lab.guest.Guest;
import org.oko.lab.guest.GuestKernel;
import org.oko.p0f.Database;
import org.oko.p0f.Signature;
import org.oko.packet.IpPrefix;
import org.oko.pipeline.Capabilities;
import org.oko.systemtests.DirectStages;
import org.oko.systemtests.SharedController;
import org.oko.tools.run.Installation;
import org.oko.vswitch.EmbeddedSwitch;
import org.oko.vswitch.client.ControllerPort;

/** The verifiers of Debian's kernels take everything that we ship, with room to spare. */
class StockKernelsTest {
    private static final int HALF_THE_BUDGET = 500_000;
    private static final List<String> HOOKS = List.of("tc", "xdp");
    private static final int RULES = 500;
    private static final String SIGNATURE = "*:64:0:*:mss*44,7:mss,sok,ts,nop,ws:df,id+:0";
    private static final String COST = "verified_instructions";

    @TempDir
    private static Path folder;
    private static final List<String> OBJECTS = new ArrayList<>();
    private static final List<String> BUNDLED = new ArrayList<>();
    private static final List<String> SAVED = new ArrayList<>();

    @BeforeAll
    static void compileTheExamplesAndSignatures() throws IOException, CompileException {
        SharedController.assumeRoot();
        Compiler compiler = new Compiler();
        for (Path source : sources(Installation.root().resolve("examples"))) {
            keep(nameOf(source), compiler.compile(CSource.read(source, Map.of()), Map.of(), Target.EXTENDED).object()
                .elf());
        }
        // Without a zone the limiter has no parser.
        keep("dns-zone", compiler.compile(CSource.read(Installation.root().resolve("examples/tenant/dns-limiter.c"),
            Map.of("ZONE", "\"shop.example\"")), Map.of(), Target.EXTENDED).object().elf());
        List<SignatureSet.Rule> known = Database.installed().entries().stream().filter(entry -> !entry.synAck())
            .map(entry -> new SignatureSet.Rule(entry.signature(), entry.line() % 2 * 100)).toList();
        assertThat(known).as("the SYN signatures of p0f's database").hasSizeGreaterThan(50);
        keep("p0f", compiler.compile(new SignatureSet(known, false), Target.EXTENDED, Compiler.Backend.DIRECT).object()
            .elf());
        keep("p0f-in-c", compiler.compile(new SignatureSet(known.subList(0, 8), false), Target.EXTENDED,
            Compiler.Backend.CLANG).object().elf());
        sources(Installation.root().resolve("apps")).stream().filter(source -> source.toString().contains("/main/bpf/"))
            .forEach(source -> BUNDLED.add(nameOf(source) + ".extended.o"));
    }

    /** What a switch holds under all three apps during a flood. As plain tables, the rules make a single program. */
    @BeforeAll
    static void saveAState() throws IOException, CompileException {
        CompiledFilter filter = new CompiledFilter(new Compiler().compile(
            SignatureSet.of(List.of(Signature.parse(SIGNATURE)), false), Target.EXTENDED, Compiler.Backend.DIRECT)
            .object());
        Service web = new Service("web", List.of(IpPrefix.parse("192.0.2.0/24"), IpPrefix.parse("2001:db8::/48")),
            List.of(80, 443), List.of(), Thresholds.DEFAULT, Response.DEFAULT.withSynLimit(5000));
        Mitigation drop = new Mitigation("web", new Remedy(Kind.SYN, SIGNATURE, null, 0, 0, "by hand"), null,
            Mitigation.Decision.ENFORCED, 1, 0, 1, 1);
        try (ControllerPort port = new ControllerPort(); EmbeddedSwitch device =
                EmbeddedSwitch.builder(1).state(folder.resolve("state")).controller(port.address()).start()) {
            new DirectStages(port.accept())
                .then(StageBuilder.build(Profile.of(Capabilities.EXTENDED, Method.AUTO), List.of(web), List.of(drop),
                    new Slots(), remedy -> Optional.of(filter)).spec())
                .then(DirectStages.firewall(SamplePolicy.of(RULES).json("stock", device.id())))
                .then(DapperProgram.stage(new Settings(Duration.ofSeconds(1), Duration.ofSeconds(1),
                    Duration.ofMinutes(5), 0, List.of())))
                .thenForward();
            device.status().programs().forEach(row -> SAVED.add(row.label()));
        }
    }

    @ParameterizedTest
    @EnumSource
    void everyProgramLoadsInHalfOfTheVerifiersBudget(GuestKernel kernel) throws IOException {
        // A filter program costs a verifier the same at either hook, so the short form gives each kernel one.
        List<String> hooks = LONG ? HOOKS : List.of(HOOKS.get(kernel.ordinal() % HOOKS.size()));
        try (Lab lab = Lab.create("left", "right"); Guest guest =
                Guest.boot(lab, kernel, VIRTIO_XDP.to(lab.host("left")), VIRTIO_XDP.to(lab.host("right")))) {
            guest.check("cp", "-r", folder.resolve("state").toString(), "/run/state");
            guest.check(Guest.java(LoadInGuest.class.getName(),
                Stream.concat(Stream.of("/run/state", "/run", String.join(",", hooks)), OBJECTS.stream())
                    .toArray(String[]::new)));
            for (String hook : hooks) {
                Map<String, Integer> tried = costs(report(guest, hook + "-preflight"), "name");
                JsonNode shown = report(guest, hook + "-show");
                Map<String, Integer> running = costs(shown, "label");
                assertThat(shown.get("problems")).isEmpty();
                assertThat(shown.get("rules").size()).isGreaterThan(2 * RULES);
                running.put("tables", shown.get(COST).asInt());
                System.out.println("Linux " + kernel.series() + " at " + hook + ": " + tried + " " + running);
                assertThat(tried.keySet()).containsAll(BUNDLED).containsAll(OBJECTS);
                assertThat(running.keySet()).containsAll(SAVED);
                List.of(tried, running).forEach(costs -> assertThat(costs)
                    .allSatisfy((name, cost) -> assertThat(cost).as(name).isBetween(1, HALF_THE_BUDGET)));
            }
        }
    }

    private static JsonNode report(Guest guest, String name) throws IOException {
        return new ObjectMapper().readTree(guest.check("cat", "/run/" + name + ".json"));
    }

    private static Map<String, Integer> costs(JsonNode report, String name) {
        Map<String, Integer> costs = new TreeMap<>();
        report.get("programs").forEach(program -> costs.put(program.get(name).asText(), program.get(COST).asInt()));
        return costs;
    }

    private static void keep(String name, byte[] elf) throws IOException {
        OBJECTS.add(Files.write(folder.resolve(name + ".o"), elf).toString());
    }

    private static List<Path> sources(Path root) throws IOException {
        try (Stream<Path> files = Files.walk(root)) {
            List<Path> found = files.filter(file -> file.toString().endsWith(".c")).toList();
            assertThat(found).isNotEmpty();
            return found;
        }
    }

    private static String nameOf(Path source) {
        return source.toFile().getName().replaceFirst("\\.c$", "");
    }
}
