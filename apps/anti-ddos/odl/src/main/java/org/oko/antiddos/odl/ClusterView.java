package org.oko.antiddos.odl;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.antiddos.core.engine.Engine;
import org.oko.antiddos.core.history.Json;
import org.oko.antiddos.core.model.Attack;
import org.oko.antiddos.core.model.AttackQuery;
import org.oko.antiddos.core.model.Kind;
import org.oko.antiddos.core.model.MitigationReport;
import org.oko.antiddos.core.model.Status;
import org.oko.plugin.api.Members;
import org.oko.plugin.api.Members.Answer;
import org.opendaylight.yangtools.concepts.Registration;

/** Reads from the engines of all members, and changes through this node's, whose ledger reaches the others. */
record ClusterView(Engine engine, EngineThread thread, Members members, Ledger ledger) implements AntiDdosService {
    private static final String STATUS = "anti-ddos/status";
    private static final String ATTACKS = "anti-ddos/attacks";
    private static final String CAPTURE = "anti-ddos/capture";

    /** This node's status and the merged status of the others. */
    record Statuses(Status own, Status others) {
        Status all() {
            return own.merge(others);
        }
    }

    List<Registration> serve() {
        return List.of(
            members.register(STATUS, question -> thread.call(engine::status).thenApplyAsync(ClusterView::bytes)),
            members.register(ATTACKS, question -> thread.call(() -> engine.attacks(read(question, AttackQuery.class)))
                .thenApplyAsync(ClusterView::bytes)),
            members.register(CAPTURE,
                question -> thread.call(() -> engine.capture(new String(question, UTF_8)).orElse(new byte[0]))));
    }

    CompletableFuture<Statuses> statuses() {
        return members.askAll(STATUS, new byte[0]).thenApply(all -> new Statuses(
            merged(all.answers(), true), merged(all.answers(), false)));
    }

    private Status merged(List<Answer> answers, boolean own) {
        return answers.stream().filter(answer -> answer.member().equals(members.self()) == own)
            .map(answer -> read(answer.body(), Status.class)).reduce(Status.EMPTY, Status::merge);
    }

    @Override
    public CompletableFuture<Status> status() {
        return statuses().thenApply(Statuses::all);
    }

    @Override
    public CompletableFuture<List<Attack>> attacks(AttackQuery query) {
        return members.askAll(ATTACKS, bytes(query)).thenApply(all -> all.answers().stream()
            .map(answer -> List.of(read(answer.body(), Attack[].class))).reduce(List.of(), Attack::merge).stream()
            .sorted(Comparator.comparingLong(Attack::detected).reversed().thenComparing(Attack::id)).toList());
    }

    @Override
    public CompletableFuture<byte[]> capture(String attack) {
        return members.askAll(CAPTURE, attack.strip().getBytes(UTF_8)).thenApply(all -> all.answers().stream()
            .map(Answer::body).filter(pcap -> pcap.length > 0).max(Comparator.comparingInt(pcap -> pcap.length))
            .orElseThrow(() -> new NoSuchElementException("There are no samples of an attack '" + attack + "'")));
    }

    @Override
    public CompletableFuture<MitigationReport> add(String service, Kind kind, @Nullable String signature,
            long rateLimit, Duration duration) {
        return change(() -> engine.operator().add(service, kind, signature, rateLimit, duration));
    }

    @Override
    public CompletableFuture<Void> approve(String id) {
        return change(() -> {
            engine.operator().approve(id);
            return null;
        });
    }

    @Override
    public CompletableFuture<Void> withdraw(String id) {
        return change(() -> {
            engine.operator().withdraw(id);
            return null;
        });
    }

    private <T> CompletableFuture<T> change(Supplier<T> work) {
        return thread.call(work).thenCompose(result -> ledger.settled().thenApply(stored -> result));
    }

    private static byte[] bytes(Object value) {
        return Json.write(value).getBytes(UTF_8);
    }

    private static <T> T read(byte[] bytes, Class<T> type) {
        return Json.read(new String(bytes, UTF_8), type);
    }
}
