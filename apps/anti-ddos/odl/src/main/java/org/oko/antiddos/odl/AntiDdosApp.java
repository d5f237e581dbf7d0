package org.oko.antiddos.odl;

import static org.oko.plugin.api.Rpcs.required;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.antiddos.core.engine.Engine;
import org.oko.antiddos.core.engine.FilterCompiler;
import org.oko.antiddos.core.engine.Operator;
import org.oko.antiddos.core.engine.Rehearsal;
import org.oko.antiddos.core.history.AttackStore;
import org.oko.antiddos.core.model.Attack;
import org.oko.antiddos.core.model.AttackQuery;
import org.oko.antiddos.core.model.Escalation;
import org.oko.antiddos.core.model.Kind;
import org.oko.antiddos.core.model.MitigationReport;
import org.oko.antiddos.core.model.Settings;
import org.oko.antiddos.core.model.Status;
import org.oko.app.Json;
import org.oko.app.Leaves;
import org.oko.app.Paging;
import org.oko.app.history.Period;
import org.oko.compiler.client.CompiledProgram;
import org.oko.compiler.client.CompilerClient;
import org.oko.p0f.Database;
import org.oko.pipeline.Stage;
import org.oko.plugin.api.AddressSets;
import org.oko.plugin.host.AppHost;
import org.oko.plugin.host.AppThread;
import org.oko.plugin.host.ClusterQuery;
import org.oko.plugin.host.HostedApp;
import org.opendaylight.yang.gen.v1.urn.oko.anti.ddos.rev261225.AntiDdos;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** Reads from the engines of all members, and changes through this node's, whose ledger reaches the others. */
@Component(service = {})
public final class AntiDdosApp extends HostedApp {
    private static final Duration EXCHANGE = Duration.ofMillis(500);

    private final AppThread thread;
    private final Ledger ledger;
    private final Engine engine;
    private final ClusterQuery<byte[], Status> statuses;
    private final ClusterQuery<AttackQuery, Attack[]> attacks;
    private final ClusterQuery<byte[], byte[]> captures;
    private volatile Settings settings = Settings.NONE;

    /** The input of {@code add-mitigation}. The duration is in seconds, and a rate limit of 0 drops. */
    record Order(String service, Kind kind, @Nullable String signature, long rateLimit, long duration) {
    }

    record Named(String id) {
    }

    record Escalate(String id, Escalation.Method method, boolean force, boolean lift) {
    }

    record Search(@Nullable String service, @Nullable String address, @Nullable Instant from, @Nullable Instant to,
            long offset, int limit) {
    }

    @Activate
    public AntiDdosApp(@Reference AppHost host, @Reference CompilerClient sidecar) {
        super(host.open("anti-ddos", AntiDdos.QNAME));
        // First of all, so that no feed is in force before it is known what the services allow.
        AddressSets.Allowance allowance = app.own(app.sets().allowance("anti-ddos"));
        thread = app.thread();
        FilterCompiler compiler = (signature, rate, target) -> sidecar
            .compileSignatures(List.of(new CompilerClient.Entry(signature.toString(), (int) rate)), false, target)
            .thenApply(CompiledProgram::object);
        Database systems = systems();
        AttackStore store = AttackStore.open(app.folder(), app.newThread("history"));
        app.onClose(store::close);
        ledger = new Ledger(app);
        Reporter reporter = new Reporter(app, ledger);
        engine = new Engine(InstantSource.system(), thread, compiler, store, systems, reporter);
        app.onClose(() -> thread.run(engine::close));
        Rehearsal.run(thread, compiler, systems).thenAccept(Outputs::event);

        ledger.follow(engine::restore);
        SetFollower sets = new SetFollower(app, allowance, engine::configure);
        Failover failover = new Failover(app, () -> thread.call(engine::translators));
        SpeakerLink speaker = new SpeakerLink(app);
        app.config("anti-ddos", Config.class).map(Config::checked).follow(config -> {
            settings = config.map(Config.Checked::settings).orElse(Settings.NONE);
            speaker.configure(settings.network().escalation());
            failover.configure(settings.network().failoverGroups());
            sets.configure(settings);
            reporter.postTo(config.map(Config.Checked::webhooks).orElse(Map.of()));
        });
        app.follow(Stage.ANTI_DDOS.definition(), engine::attach, engine::detach);
        statuses = app.query("anti-ddos/status", Json.FIELDS, byte[].class, Status.class,
            none -> thread.call(engine::status));
        attacks = app.query("anti-ddos/attacks", Json.FIELDS, AttackQuery.class, Attack[].class,
            query -> thread.call(() -> engine.attacks(query)).toArray(Attack[]::new));
        captures = app.query("anti-ddos/capture", Json.FIELDS, byte[].class, byte[].class,
            id -> thread.call(() -> engine.capture(new String(id, StandardCharsets.UTF_8))).orElse(new byte[0]));

        app.rpc("add-mitigation", Order.class, order -> Outputs.mitigation(add(order), status()));
        app.action("approve-mitigation", Named.class, named -> decide(named, Operator::approve));
        app.action("withdraw-mitigation", Named.class, named -> decide(named, Operator::withdraw));
        app.rpc("escalate-mitigation", Escalate.class, this::escalate);
        app.rpc("list-mitigations", () -> Map.of("mitigation", Outputs.mitigations(status(), settings)));
        app.rpc("list-attacks", Search.class, this::search);
        app.rpc("get-attack-capture", Named.class, named -> Leaves.of("pcap", capture(required(named.id, "id"))));
        new Commands(this).addTo(app);
        thread.every(Duration.ofMillis(Engine.TICK_MS), engine::tick);
        app.newThread("exchange").every(EXCHANGE, () -> exchange(reporter, speaker));
    }

    Status status() {
        return merged(statuses.askAll(new byte[0]).all());
    }

    /** A pcap file of an attack's samples. */
    byte[] capture(String attack) {
        return captures.askAll(attack.strip().getBytes(StandardCharsets.UTF_8)).all().stream()
            .filter(pcap -> pcap.length > 0).max(Comparator.comparingInt(pcap -> pcap.length))
            .orElseThrow(() -> new NoSuchElementException("There are no samples of an attack '" + attack + "'"));
    }

    private MitigationReport add(Order order) {
        MitigationReport added = thread.call(() -> engine.operator().add(required(order.service, "service"),
            order.kind, order.signature, order.rateLimit, Duration.ofSeconds(order.duration)));
        ledger.tree().awaitWritten();
        return added;
    }

    private void decide(Named named, BiConsumer<Operator, String> decision) {
        thread.run(() -> decision.accept(engine.operator(), required(named.id, "id")));
        ledger.tree().awaitWritten();
    }

    private Leaves escalate(Escalate order) {
        String id = required(order.id, "id");
        MitigationReport report = thread.call(() -> order.lift ? engine.operator().endEscalation(id)
            : engine.operator().escalate(id, order.method, order.force));
        ledger.tree().awaitWritten();
        return Outputs.mitigation(report, status());
    }

    private Leaves search(Search search) {
        Period period = Period.between(search.from, search.to);
        var query = new AttackQuery(search.service, search.address, period.fromMillis(), period.toMillis());
        List<Attack> found = attacks.askAll(query).all().stream().map(List::of).reduce(List.of(), Attack::merge)
            .stream().sorted(Comparator.comparingLong(Attack::detected).reversed().thenComparing(Attack::id)).toList();
        Status now = status();
        return Leaves.of("total", found.size()).with("attack", new Paging(search.offset, search.limit).cut(found)
            .stream().map(attack -> Outputs.attack(attack, now)).toList());
    }

    private void exchange(Reporter reporter, SpeakerLink link) {
        Optional<Status.Speaker> speaker = link.exchange(() -> thread.call(engine::routes));
        Map<String, Status> byNode = new TreeMap<>(statuses.askAll(new byte[0]).byNode());
        Status own = Objects.requireNonNullElse(byNode.remove(app.members().self()), Status.EMPTY);
        Status others = merged(byNode.values());
        Status all = own.merge(others);
        thread.execute(() -> {
            engine.hearFromSpeaker(speaker);
            engine.hearFromOthers(others);
            reporter.review(engine.floods(), all);
        });
        reporter.report(own, all, settings);
    }

    private static Status merged(Collection<Status> nodes) {
        return nodes.stream().reduce(Status.EMPTY, Status::merge);
    }

    private Database systems() {
        try {
            Database installed = Database.installed();
            if (installed.entries().isEmpty()) {
                app.log().warn("p0f's database is missing, so any SYN with usual options counts as ordinary");
            }
            return installed;
        } catch (IOException e) {
            app.log().warn("p0f's database is unreadable, so any SYN with usual options counts as ordinary", e);
            return Database.EMPTY;
        }
    }
}
