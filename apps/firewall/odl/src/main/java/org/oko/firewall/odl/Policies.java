package org.oko.firewall.odl;

import static org.oko.plugin.api.Rpcs.required;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.app.Json;
import org.oko.app.Leaves;
import org.oko.app.Paging;
import org.oko.firewall.core.history.Revisions;
import org.oko.firewall.core.policy.Assignments;
import org.oko.firewall.core.policy.PolicyDiff;
import org.oko.firewall.core.policy.PolicyDocument;
import org.oko.firewall.core.policy.Shadows;
import org.oko.plugin.host.App;
import org.oko.plugin.host.AppThread;
import org.oko.plugin.host.ConfigChange;
import org.oko.plugin.host.ConfigTree;
import org.oko.plugin.host.Edit;

/** Commits, revisions and rollback. A policy and its history change in one commit, so a refusal leaves both. */
final class Policies {
    private final App app;
    private final AppThread thread;
    private final ConfigTree<Assignments> config;
    private final RevisionStore history;
    /** The fingerprint of each policy when {@link #record} last saw it. */
    private final Map<String, String> recorded = new HashMap<>();
    private Optional<Assignments> followed = Optional.empty();

    /** The input of {@code commit-policy} and of {@code get-preview}. */
    record Candidate(JsonNode policy, String acls, String comment, Long confirmWithin, Long offset, Integer limit) {
        PolicyDocument document() {
            PolicyDocument own =
                PolicyDocument.of(required(policy == null || policy.isNull() ? null : policy, "policy"));
            return acls == null ? own : own.withRulesOf(acls);
        }

        Paging paging() {
            return Paging.of(offset, limit, 100);
        }
    }

    /** The input of the RPCs about one policy's revisions. */
    record Choice(String policy, Long revision, Long from, Long to) {
    }

    Policies(App app, ConfigTree<Assignments> config) {
        this.app = app;
        this.config = config;
        thread = app.newThread("policies");
        history = new RevisionStore(app);
        app.folderForm("firewall", new PolicyFolder(history));
        app.rpc("commit-policy", Candidate.class, candidate -> thread.call(() -> commit(candidate)));
        app.action("confirm-policy", Choice.class, choice -> confirm(known(choice).policy(), choice.revision));
        app.rpc("rollback-policy", Choice.class, choice -> thread.call(() -> rollBack(choice)));
        app.rpc("list-policies", this::overview);
        app.rpc("list-revisions", Choice.class, choice -> list(known(choice)));
        app.rpc("get-revision-diff", Choice.class, choice -> thread.call(() -> diff(choice)));
        app.rpc("get-policy", Choice.class, this::whole);
        thread.every(Duration.ofSeconds(1), this::keepHistory);
        Rollbacks rollbacks = new Rollbacks(app, this::endTrial);
        app.thread().every(Duration.ofSeconds(1), () -> history.overdue(Instant.now()).ifPresent(rollbacks::attend));
    }

    /** Any thread may call this and {@link #changed}. */
    Assignments current() {
        return config.read().orElse(Assignments.NONE);
    }

    void changed(Assignments seen) {
        thread.execute(() -> followed = Optional.of(seen));
        thread.execute(this::keepHistory);
    }

    private void keepHistory() {
        if (app.members().isLeader()) {
            followed.ifPresent(this::record);
        }
    }

    /** Makes revisions of the changes that were written straight to the datastore. */
    private void record(Assignments seen) {
        recorded.keySet().removeIf(name -> seen.named(name).isEmpty());
        for (PolicyDocument document : seen.documents()) {
            String name = document.policy().name();
            if (document.policy().fingerprint().equals(recorded.get(name))) {
                continue;
            }
            try {
                if (!history.read(name).endsWith(document.text())) {
                    app.change(change -> record(change, document));
                }
            } catch (IllegalArgumentException e) {
                // Trying again would be refused again, and the other policies are still to be recorded.
                app.log().error("Policy '{}' gets no revision for its latest change: {}", name, e.getMessage());
            }
            recorded.put(name, document.policy().fingerprint());
        }
        history.forgetOldest(name -> seen.named(name).isEmpty());
    }

    private Revisions record(ConfigChange change, PolicyDocument seen) {
        String name = seen.policy().name();
        Optional<PolicyDocument> latest = inForce(change, name);
        // A commit records its own revision, and may have overtaken what was seen.
        return history.edit(change, name, revisions -> latest.filter(now -> revisions.endsWith(now.text())).isPresent()
            ? revisions : revisions.recording(seen.text(), "", Instant.now()));
    }

    /** False if the trial has been ended or prolonged meanwhile. */
    private boolean endTrial(String name) {
        return app.change(change -> {
            Revisions revisions = history.read(change, name);
            Revisions.Trial trial = revisions.trial();
            if (trial == null || trial.confirmBy().isAfter(Instant.now())) {
                return false;
            }
            if (trial.fallBackTo() == 0) {
                change.write(config, List.of(Edit.delete("policy", name)));
                history.edit(change, name, all -> all.withTrial(null));
            } else {
                restore(change, revisions.get(trial.fallBackTo()), "Not confirmed: back to revision ");
            }
            return true;
        });
    }

    private Leaves commit(Candidate candidate) {
        PolicyDocument document = candidate.document();
        String name = document.policy().name();
        Leaves answer = Leaves.of("fingerprint", document.policy().fingerprint())
            .with("shadowed-rule", Shadows.in(document.policy()))
            .with("warning", new SharedSets(app).warnings(document.policy()));
        Revisions after = app.change(change -> {
            Optional<PolicyDocument> old = inForce(change, name);
            write(change, document);
            return history.edit(change, name, revisions -> {
                Instant now = Instant.now();
                Revisions known = old.map(was -> revisions.recording(was.text(), "", now)).orElse(revisions);
                return (candidate.confirmWithin == null ? known.withTrial(null)
                    : known.onTrial(now.plusSeconds(candidate.confirmWithin), old.isPresent()))
                    .recording(document.text(), Objects.toString(candidate.comment, ""), now);
            });
        });
        return answer.with("revision", after.newest()).with("confirm-by", confirmBy(after));
    }

    private void confirm(String policy, @Nullable Long seen) {
        app.change(change -> history.edit(change, policy, revisions -> {
            if (revisions.trial() == null) {
                throw new NoSuchElementException("No commit of policy '" + policy
                    + "' waits to be confirmed; list-revisions shows whether it was rolled back");
            }
            if (seen != null && seen != revisions.newest()) {
                throw new IllegalArgumentException("Revision " + revisions.newest() + " of policy '" + policy
                    + "' waits to be confirmed, not revision " + seen);
            }
            return revisions.withTrial(null);
        }));
    }

    private Leaves rollBack(Choice choice) {
        String name = known(choice).policy();
        return Leaves.of("revision", app.change(change -> {
            Revisions revisions = history.read(change, name);
            long previous = revisions.newest() - (inForce(change, name).isPresent() ? 1 : 0);
            return restore(change, revisions.get(Objects.requireNonNullElse(choice.revision, previous)),
                "Back to revision ");
        }).newest());
    }

    private Leaves whole(Choice choice) {
        String name = required(choice.policy, "policy").strip();
        return Leaves.of("policy", List.of(json(current().named(name)
            .orElseThrow(() -> new NoSuchElementException("There is no policy '" + name + "'")))));
    }

    private static @Nullable Instant confirmBy(Revisions revisions) {
        return Optional.ofNullable(revisions.trial()).map(Revisions.Trial::confirmBy).orElse(null);
    }

    private Leaves overview() {
        Map<String, Leaves> rows = new TreeMap<>();
        history.all().forEach(revisions -> rows.put(revisions.policy(), Leaves.of("name", revisions.policy())
            .with("deleted", true).with("revision", revisions.newest()).with("confirm-by", confirmBy(revisions))
            .with("fall-back-to", Optional.ofNullable(revisions.trial()).map(Revisions.Trial::fallBackTo)
                .orElse(null))));
        current().documents().stream().map(PolicyDocument::policy).forEach(policy ->
            rows.computeIfAbsent(policy.name(), name -> Leaves.of("name", name)).with("deleted", false)
                .with("switch", policy.switches().stream().sorted().toList()));
        return Leaves.of("policy", List.copyOf(rows.values()));
    }

    private static Leaves list(Revisions revisions) {
        return Leaves.of("revision", revisions.list().stream()
                .map(each -> new Revisions.Revision(each.number(), each.time(), each.comment(), null)).toList())
            .with("confirm-by", confirmBy(revisions));
    }

    private Leaves diff(Choice choice) {
        Revisions revisions = known(choice);
        long to = Objects.requireNonNullElse(choice.to, revisions.newest());
        PolicyDocument later = PolicyDocument.parse(revisions.get(to).text());
        long from = Objects.requireNonNullElse(choice.from, to - 1);
        return Leaves.of("change",
            PolicyDiff.between(from == 0 ? null : PolicyDocument.parse(revisions.get(from).text()), later));
    }

    private Revisions restore(ConfigChange change, Revisions.Revision revision, String why) {
        PolicyDocument document = PolicyDocument.parse(revision.text());
        write(change, document);
        return history.edit(change, document.policy().name(),
            all -> all.withTrial(null).recording(document.text(), why + revision.number(), Instant.now()));
    }

    private Optional<PolicyDocument> inForce(ConfigChange change, String name) {
        return change.read(config).flatMap(all -> all.named(name));
    }

    private void write(ConfigChange change, PolicyDocument document) {
        change.write(config, List.of(Edit.put(json(document), "policy", document.policy().name())));
    }

    private static JsonNode json(PolicyDocument document) {
        return Json.YANG.read(document.text(), JsonNode.class);
    }

    private Revisions known(Choice choice) {
        Revisions revisions = history.read(required(choice.policy, "policy").strip());
        if (revisions.list().isEmpty()) {
            throw new NoSuchElementException("There is no policy '" + revisions.policy() + "'");
        }
        return revisions;
    }
}
