package org.oko.plugin.impl.session;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.oko.bpf.Target;
import org.oko.pipeline.Capabilities;
import org.oko.pipeline.Capabilities.Feature;
import org.oko.plugin.impl.reconcile.Profile;
import org.oko.plugin.openflow.wire.Dialect;
import org.oko.plugin.openflow.wire.Extension;
import org.oko.plugin.openflow.wire.Reply;

/** Finds out what is at the other end of a connection. */
final class Handshake {
    private Handshake() {
    }

    /**
     * Empty if it is no Oko switch. Nothing is sent before the probe is answered, because Open vSwitch reads the
     * dialect's map update as "flush conntrack".
     */
    static Optional<Profile> identify(Channel channel) {
        boolean isOko = channel.send(Batch.of("the probe", Dialect.DumpMaps.PROBE)).outcome(reply -> { })
            .filter(refused -> refused.refusal().showsOko()).isPresent();
        if (!isOko) {
            return Optional.empty();
        }
        List<Reply.Features> answer = new ArrayList<>();
        channel.send(Batch.of("the capabilities request", Extension.capabilities()))
            .outcome(reply -> answer.add(channel.expect(Reply.Features.class, reply)));
        return Optional.of(answer.isEmpty() ? Profile.UPSTREAM : profile(answer.getFirst()));
    }

    private static Profile profile(Reply.Features reply) {
        Set<Feature> features = Arrays.stream(Feature.values())
            .filter(feature -> (reply.features() >>> feature.ordinal() & 1) != 0).collect(Collectors.toSet());
        return new Profile(new Capabilities(features, Target.EXTENDED, false, Integer.MAX_VALUE,
            (features.contains(Feature.LARGE_DUMPS) ? Capabilities.EXTENDED : Capabilities.UPSTREAM).maxDumpBytes()),
            reply.maxBatch(), reply.stateId());
    }
}
