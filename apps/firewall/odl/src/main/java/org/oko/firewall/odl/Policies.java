package org.oko.firewall.odl;

import static org.oko.plugin.api.Rpcs.required;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.Optional;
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
import org.oko.plugin.host.ConfigTree;
import org.oko.plugin.host.Edit;

/** Commits, revisions and rollback, one after the other on a thread of their own. */
final class Policies {
    private final App app;
    private final AppThread thread;
    private final ConfigTree<Assignments> config;
    private final RevisionStore history;
    /** The fingerprint of each policy when {@link #record} last saw it. */
    private final Map<String, String> recorded = new HashMap<>();
    private Optional<Assignments> followed = Optional.empty();

    /** The input of {@code commit-policy} and of {@code get-preview}. */
    record Candidate(JsonNode policy, String comment, Long confirmWithin, Long offset, Integer limit) {
        PolicyDocument document() {
            return PolicyDocument.of(required(policy == null || policy.isNull() ? null : policy, "policy"));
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
        app.rpc("commit-policy", Candidate.class, candidate -> thread.call(() -> commit(candidate)));
        app.action("confirm-policy", Choice.class, choice -> thread.run(() -> confirm(known(choice).policy())));
        app.rpc("rollback-policy", Choice.class, choice -> thread.call(() -> rollBack(choice)));
        app.rpc("list-revisions", Choice.class, choice -> thread.call(() -> list(known(choice))));
        app.rpc("get-revision-diff", Choice.class, choice -> thread.call(() -> diff(choice)));
        thread.every(Duration.ofSeconds(1), this::keepHistory);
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
            history.overdue(Instant.now()).forEach(this::endTrial);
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
            Revisions revisions = history.read(name);
            // A commit records its own revision, and may have overtaken what was seen.
            if (!revisions.endsWith(document.text()) && (revisions.list().isEmpty()
                    || current().named(name).filter(latest -> revisions.endsWith(latest.text())).isEmpty())) {
                history.edit(name, latest -> latest.recording(document.text(), "", Instant.now()));
            }
            recorded.put(name, document.policy().fingerprint());
        }
        history.forgetOldest(name -> seen.named(name).isEmpty());
    }

    private void endTrial(String name) {
        Revisions revisions = history.read(name);
        Revisions.Trial trial = revisions.trial();
        if (trial == null || trial.confirmBy().isAfter(Instant.now())) {
            return;
        }
        app.log().warn("The commit of policy '{}' was not confirmed, and is rolled back", name);
        if (trial.fallBackTo() == 0) {
            config.write(Edit.delete("policy", name));
            history.edit(name, latest -> latest.withTrial(null));
        } else {
            restore(revisions.get(trial.fallBackTo()), "Not confirmed: back to revision ");
        }
        app.audit().record("firewall: rolled back the unconfirmed commit of policy " + name);
    }

    private Leaves commit(Candidate candidate) {
        PolicyDocument document = candidate.document();
        String name = document.policy().name();
        Optional<Instant> confirmBy = Optional.ofNullable(candidate.confirmWithin).map(Instant.now()::plusSeconds);
        Optional<PolicyDocument> old = current().named(name);
        Revisions.Trial earlier = history.read(name).trial();
        // The way back is stored first, so that no crash can leave the new policy without it.
        history.edit(name, revisions -> {
            Revisions known = old.map(was -> revisions.recording(was.text(), "", Instant.now())).orElse(revisions);
            return confirmBy.map(time -> known.onTrial(time, old.isPresent())).orElse(known);
        });
        try {
            write(document);
        } catch (IllegalArgumentException e) {
            // Only after a refusal: any other failure may have left the new policy in the datastore.
            history.edit(name, revisions -> revisions.withTrial(earlier));
            throw e;
        }
        // As the datastore has it, which leaves out empty containers.
        PolicyDocument stored = current().named(name).orElse(document);
        Revisions after = history.edit(name, all -> (confirmBy.isPresent() ? all : all.withTrial(null))
            .recording(stored.text(), Objects.toString(candidate.comment, ""), Instant.now()));
        return Leaves.of("revision", after.newest()).with("fingerprint", stored.policy().fingerprint())
            .with("confirm-by", confirmBy.orElse(null)).with("shadowed-rule", Shadows.in(document.policy()));
    }

    private void confirm(String policy) {
        history.edit(policy, revisions -> {
            if (revisions.trial() == null) {
                throw new NoSuchElementException("No commit of policy '" + policy
                    + "' waits to be confirmed; list-revisions shows whether it was rolled back");
            }
            return revisions.withTrial(null);
        });
    }

    private Leaves rollBack(Choice choice) {
        Revisions revisions = known(choice);
        long previous = revisions.newest() - (current().named(revisions.policy()).isPresent() ? 1 : 0);
        return Leaves.of("revision", restore(revisions.get(Objects.requireNonNullElse(choice.revision, previous)),
            "Back to revision ").newest());
    }

    private static Leaves list(Revisions revisions) {
        return Leaves.of("revision", revisions.list().stream()
                .map(each -> new Revisions.Revision(each.number(), each.time(), each.comment(), null)).toList())
            .with("confirm-by", Optional.ofNullable(revisions.trial()).map(Revisions.Trial::confirmBy).orElse(null));
    }

    private Leaves diff(Choice choice) {
        Revisions revisions = known(choice);
        long to = Objects.requireNonNullElse(choice.to, revisions.newest());
        PolicyDocument later = PolicyDocument.parse(revisions.get(to).text());
        long from = Objects.requireNonNullElse(choice.from, to - 1);
        return Leaves.of("change",
            PolicyDiff.between(from == 0 ? null : PolicyDocument.parse(revisions.get(from).text()), later));
    }

    private Revisions restore(Revisions.Revision revision, String why) {
        PolicyDocument document = PolicyDocument.parse(revision.text());
        write(document);
        return history.edit(document.policy().name(),
            all -> all.withTrial(null).recording(document.text(), why + revision.number(), Instant.now()));
    }

    private void write(PolicyDocument document) {
        config.write(Edit.put(Json.YANG.read(document.text(), JsonNode.class), "policy", document.policy().name()));
    }

    private Revisions known(Choice choice) {
        Revisions revisions = history.read(required(choice.policy, "policy").strip());
        if (revisions.list().isEmpty()) {
            throw new NoSuchElementException("There is no policy '" + revisions.policy() + "'");
        }
        return revisions;
    }
}
