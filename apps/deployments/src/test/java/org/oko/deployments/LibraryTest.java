package org.oko.deployments;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.oko.app.stage.Progress;
import org.oko.bpf.BpfObject;
import org.oko.bpf.Target;
import org.oko.deployments.deploy.Deployments;
import org.oko.deployments.library.Library;
import org.oko.deployments.library.ProgramSummary;
import org.oko.deployments.model.Parameter;
import org.oko.pipeline.Capabilities;

class LibraryTest extends DeploymentsTestBase {
    private static final String SIZED = "#include \"oko.h\"\nOKO_HASH(seen, u64, u64, SIZE);\n"
        + "u64 entry(void *frame, u64 length) { return oko_lookup(seen, &length) != 0; }\n";

    @Test
    void newContentGetsTheNextVersionAndTheSameContentDoesNot() {
        assertThat(Stream.of(MATCH_ALL, MATCH_ALL, MATCH_NONE).map(source -> node.load("p", source).version()))
            .containsExactly(1L, 1L, 2L);
    }

    @Test
    void aStoredVersionIsNotOverwritten() {
        node.load("p", MATCH_ALL);
        assertThatIllegalArgumentException().isThrownBy(() -> node.app.library()
            .load(new Library.Load("p", 1L, null, null, MATCH_NONE, List.of(), null, List.of())))
            .withMessageContaining("version 1 exists with other content");
    }

    @Test
    void definesAloneCompileTheStoredSourceAgain() {
        node.load("p", SIZED, new Parameter("SIZE", "8"));
        assertThat(node.load("p", null, new Parameter("SIZE", "99")).maps().getFirst().maxEntries()).isEqualTo(99);
    }

    @Test
    void anUnsafeProgramIsNotStored() {
        assertThatIllegalArgumentException().isThrownBy(() -> node.load("p",
            "#include \"oko.h\"\nu64 entry(void *frame, u64 length) { return ((u8 *)frame)[2000]; }\n"))
            .withMessageContaining("packet");
        assertThat(node.app.library().list()).isEmpty();
    }

    @Test
    void damagedObjectsAreRefusedOrVerifiedAndNeverCrashTheLibrary() {
        byte[] good = BpfObject.parse(node.compileC("p", SIZED, Map.of("SIZE", "8"), Target.EXTENDED)).compact().elf();
        Random random = new Random(4);
        int refused = 0;
        for (int round = 0; round < 200; round++) {
            byte[] elf = round % 4 == 0 ? Arrays.copyOf(good, random.nextInt(good.length - 1) + 1) : good.clone();
            elf[random.nextInt(elf.length)] ^= (byte) (1 << random.nextInt(8));
            try {
                node.app.library().load(new Library.Load("p" + round, null, null, null, null, List.of(), elf,
                    List.of()));
            } catch (IllegalArgumentException e) {
                refused++;
            }
        }
        assertThat(refused).isGreaterThanOrEqualTo(50);
        assertThat(node.app.library().list()).hasSize(200 - refused);
    }

    @Test
    void aProgramThatUpstreamCannotRunIsStoredAndFailsOnlyThere() {
        ProgramSummary summary = node.load("p", "#include \"oko.h\"\nOKO_QUEUE(log, u64, 8);\n"
            + "u64 entry(void *frame, u64 length) { oko_add(log, &length); return 0; }\n");
        assertThat(summary.builds()).extracting(build -> build.refusal() == null).containsExactly(true, false);
        node.attach(1);
        node.attach(2, Capabilities.UPSTREAM);

        Deployments.Result result = node.deploy(dropping("d", "p", 53, ""));

        assertThat(result.switches()).extracting(on -> on.status()).containsExactly(Progress.ACTIVE, Progress.FAILED);
        assertThat(result.switches().getLast().reason()).contains("no object for the upstream target");
    }

    @Test
    void aVersionInUseCannotBeRemoved() {
        node.load("p", MATCH_ALL);
        node.deploy(dropping("d", "p", 53, ""));
        assertThatIllegalArgumentException().isThrownBy(() -> node.app.library().remove("p", 1))
            .withMessageContaining("deployment 'd' needs version 1");
        node.app.deployments().remove("d");
        node.app.library().remove("p", 1);
        assertThat(node.app.library().list()).isEmpty();
    }
}
