package org.oko.antiddos.core.engine;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.oko.antiddos.core.detect.Baseline;
import org.oko.antiddos.core.detect.Sample;
import org.oko.antiddos.core.detect.SynWatch;
import org.oko.antiddos.core.history.Json;
import org.oko.antiddos.core.model.Kind;
import org.oko.antiddos.core.model.Mitigation;
import org.oko.antiddos.core.model.Remedy;
import org.oko.antiddos.core.model.Service;
import org.oko.antiddos.core.model.Settings;
import org.oko.antiddos.core.stage.Blueprint;
import org.oko.antiddos.core.stage.CompiledFilter;
import org.oko.antiddos.core.stage.Profile;
import org.oko.antiddos.core.stage.Slots;
import org.oko.antiddos.core.stage.StageBuilder;
import org.oko.p0f.Database;
import org.oko.p0f.Signature;
import org.oko.packet.Headers;
import org.oko.packet.PacketBuilder;
import org.oko.pipeline.Capabilities;

/** Takes a made-up flood from samples to a stage, and touches no switch, so that the first real one loads no class. */
public final class Rehearsal {
    private static final int SAMPLES = 200;
    private static final long NOW = 1_000_000;

    private Rehearsal() {
    }

    public static CompletableFuture<Blueprint> run(FilterCompiler compiler, Database systems) {
        Service service = Service.of("rehearsal", "192.0.2.0/24");
        var watch = new SynWatch(systems, new Baseline());
        for (int index = 0; index < SAMPLES; index++) {
            watch.add(new Sample(NOW, "", Kind.SYN, 10, 10, index,
                PacketBuilder.tcp("198.51.100.1", 1024, "192.0.2.1", 80).flags(Headers.SYN).window(index).build()));
        }
        Remedy remedy = watch.detect(service.thresholds(), 0, false).getFirst();
        watch.cover(List.of(remedy));
        var mitigation = Json.read(Json.write(
            new Mitigation(service.name(), remedy, "", Mitigation.Decision.ENFORCED, NOW, 0, 1, NOW)),
                Mitigation.class);
        Profile profile = Profile.of(Capabilities.EXTENDED, Settings.Method.AUTO);
        return compiler.compile(Signature.parse(remedy.signature()), 0, profile.target())
            .handle((object, failure) -> StageBuilder.build(profile, List.of(service), List.of(mitigation), new Slots(),
                any -> Optional.ofNullable(object).map(CompiledFilter::new)));
    }
}
