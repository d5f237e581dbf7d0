package org.oko.antiddos.odl;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.oko.antiddos.core.stage.ProxyCopies;
import org.oko.app.Json;
import org.oko.app.stage.StageHandle;
import org.oko.plugin.host.App;
import org.oko.plugin.host.ClusterQuery;

/** Gives each switch of a failover group the proxied connections of the others, whichever nodes own them. */
final class Failover {
    private static final long TICK_MS = 250;
    /** All is sent again this often, for switches that have connected since. */
    private static final long REPEAT_MS = 5000;
    /** A large table is read less often: about 25,000 connections a second. */
    private static final int BYTES_A_MILLISECOND = 2000;

    private final App app;
    private final Supplier<List<StageHandle>> translators;
    private final ClusterQuery<Batch, Boolean> deliveries;
    private volatile Map<StageHandle, Member> members = Map.of();
    private volatile Map<String, String> groups = Map.of();

    record Batch(String group, String sender, byte[] connections) {
    }

    private static final class Member {
        private final ProxyCopies copies;
        private byte[] sent = new byte[0];
        private long sentAt;
        private long nextRead;

        Member(StageHandle stage) {
            copies = new ProxyCopies(stage);
        }
    }

    /** The supplier may block. */
    Failover(App app, Supplier<List<StageHandle>> translators) {
        this.app = app;
        this.translators = translators;
        deliveries = app.query("anti-ddos/proxied", Json.FIELDS, Batch.class, Boolean.class, this::deliverHere);
        app.newThread("failover").every(Duration.ofMillis(TICK_MS), this::tick);
    }

    void configure(Map<String, String> groupOfSwitch) {
        groups = groupOfSwitch;
    }

    private void tick() {
        Map<String, String> present = groups;
        List<StageHandle> stages = present.isEmpty() ? List.of() : translators.get();
        members = stages.stream().filter(stage -> present.containsKey(stage.id())).collect(Collectors.toMap(
            stage -> stage, stage -> Objects.requireNonNullElseGet(members.get(stage), () -> new Member(stage))));
        members.forEach((stage, member) -> attempt(stage, () -> send(present.get(stage.id()), stage.id(), member)));
    }

    private void send(String group, String id, Member member) {
        long now = TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
        if (member.nextRead != 0 && now < member.nextRead) {
            return;
        }
        member.nextRead = now + REPEAT_MS;
        byte[] connections = member.copies.read();
        member.nextRead = now + connections.length / BYTES_A_MILLISECOND;
        if (!Arrays.equals(connections, member.sent) || now - member.sentAt >= REPEAT_MS) {
            deliveries.askAll(new Batch(group, id, connections));
            member.sent = connections;
            member.sentAt = now;
        }
    }

    private Boolean deliverHere(Batch batch) {
        members.forEach((stage, member) -> {
            if (!stage.id().equals(batch.sender) && batch.group.equals(groups.get(stage.id()))) {
                attempt(stage, () -> member.copies.take(batch.sender, batch.connections, System.currentTimeMillis()));
            }
        });
        return true;
    }

    private void attempt(StageHandle stage, Runnable work) {
        try {
            work.run();
        } catch (RuntimeException e) {
            app.log().warn("The proxied connections of {} are not shared for now: {}", stage.id(), e.getMessage());
        }
    }
}
