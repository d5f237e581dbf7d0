package org.oko.antiddos.core.stage;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.oko.antiddos.core.model.Kind;
import org.oko.antiddos.core.model.Mitigation;
import org.oko.antiddos.core.model.Remedy;
import org.oko.bpf.Target;
import org.oko.p0f.Database;
import org.oko.p0f.Fingerprint;
import org.oko.p0f.Signature;
import org.oko.p0f.Specimen;
import org.oko.pipeline.Rule;
import org.oko.pipeline.StageRunner;
import org.oko.pipeline.StageSpec;

class MatcherTest {
    @ParameterizedTest
    @EnumSource
    void theMatcherAgreesWithExactMatchingOnP0fsDatabaseAndOnNearMisses(Target target) throws IOException {
        Random random = new Random(5);
        List<Signature> signatures = Database.installed().entries().stream().filter(entry -> !entry.synAck())
            .map(Database.Entry::signature).filter(signature -> Matcher.canMatch(signature, target)).toList();
        var runner = new StageRunner(StageSpec.EMPTY, () -> 1);
        int hits = 0;
        for (Signature signature : signatures) {
            var mitigation = new Mitigation("web", new Remedy(Kind.SYN, signature.toString(), null, 0, 0, ""), null,
                Mitigation.Decision.APPROVED, 1, 0, 1, 1);
            List<Matcher.Slot> slots = new ArrayList<>(Collections.nCopies(Matcher.SLOTS, null));
            slots.set(random.nextInt(Matcher.SLOTS), new Matcher.Slot(mitigation, 0));
            runner.declare(new StageSpec(List.of(Matcher.instance("matcher", target, slots)),
                List.of(Rule.named("drop").program("matcher").drop())));
            for (int attempt = 0; attempt < 200; attempt++) {
                byte[] frame = Specimen.of(signature, random.nextBoolean() ? 4 : 6, false, random).orElse(null);
                if (frame == null) {
                    continue;
                }
                if (attempt % 4 != 0) {
                    frame[14 + random.nextInt(frame.length - 14)] ^= (byte) (1 << random.nextInt(8));
                }
                boolean expected = Fingerprint.of(frame).filter(print -> !print.synAck() && signature.matches(print))
                    .isPresent();
                assertThat(!runner.process(frame)).as("%s on %s", signature, HexFormat.of().formatHex(frame))
                    .isEqualTo(expected);
                hits += expected ? 1 : 0;
            }
        }
        assertThat(hits).as("matches; p0f's database must be installed").isGreaterThan(1000);
    }
}
