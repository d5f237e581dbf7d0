package org.oko.firewall.odl;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Clock;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Optional;
import org.oko.firewall.core.history.Revisions;
import org.oko.firewall.core.policy.Assignments;
import org.oko.firewall.core.policy.JsonFields;
import org.oko.firewall.core.policy.PolicyDiff;
import org.oko.firewall.core.policy.PolicyDocument;
import org.oko.firewall.core.policy.Shadows;
import org.oko.plugin.api.Audit;
import org.oko.plugin.api.Datastore;
import org.opendaylight.yang.gen.v1.urn.oko.firewall.policy.rev261225.Name;
import org.opendaylight.yang.gen.v1.urn.oko.firewall.rev261225.FirewallHistory;
import org.opendaylight.yang.gen.v1.urn.oko.firewall.rev261225.firewall.Policy;
import org.opendaylight.yang.gen.v1.urn.oko.firewall.rev261225.firewall.PolicyKey;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Commits, revisions and rollback. Its methods block, and all but {@link #current} belong to one thread. */
final class Policies {
    private static final Logger LOG = LoggerFactory.getLogger(Policies.class);

    private final Datastore datastore;
    private final YangJson yang;
    private final HistoryStore history;
    private final Audit audit;
    private final Clock clock;
    /** The fingerprint of each policy when {@link #record} last saw it. */
    private final Map<String, String> recorded = new HashMap<>();

    Policies(Datastore datastore, YangJson yang, Audit audit, Clock clock) {
        this.datastore = datastore;
        this.yang = yang;
        this.audit = audit;
        this.clock = clock;
        history = new HistoryStore(datastore);
    }

    /** From the datastore, since a listener may lag behind the write that the caller has just made. */
    Assignments current() {
        return datastore.readConfig(YangJson.FIREWALL).join().map(yang::read).orElse(new Assignments(List.of()));
    }

    /** Makes revisions of the changes that were written straight to the datastore. */
    void record(Assignments seen, FirewallHistory stored) {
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
                history.edit(name, latest -> latest.recording(document.text(), "", now()));
            }
            recorded.put(name, document.policy().fingerprint());
        }
        history.forgetOldest(stored, name -> seen.named(name).isEmpty());
    }

    void rollBackOverdue(FirewallHistory stored) {
        for (String name : HistoryStore.overdue(stored, now())) {
            Revisions revisions = history.read(name);
            Revisions.Trial trial = revisions.trial();
            if (trial == null || trial.confirmBy().isAfter(now())) {
                continue;
            }
            LOG.warn("The commit of policy '{}' was not confirmed, and is rolled back", name);
            if (trial.fallBackTo() == 0) {
                write(name, Optional.empty());
                history.edit(name, latest -> latest.withTrial(null));
            } else {
                restore(revisions.get(trial.fallBackTo()), "Not confirmed: back to revision ");
            }
            audit.record("firewall: rolled back the unconfirmed commit of policy " + name);
        }
    }

    JsonNode commit(JsonNode input) {
        JsonFields fields = new JsonFields(input, "");
        PolicyDocument document = candidate(input);
        String name = document.policy().name();
        Optional<Instant> confirmBy = fields.number("confirm-within", 1, 86_400).map(now()::plusSeconds);
        Assignments config = current();
        config.requireRoomFor(document);
        Optional<PolicyDocument> old = config.named(name);
        Revisions.Trial earlier = history.read(name).trial();
        // The way back is stored first, so that no crash can leave the new policy without it.
        history.edit(name, revisions -> {
            Revisions known = old.map(previous -> revisions.recording(previous.text(), "", now())).orElse(revisions);
            return confirmBy.map(time -> known.onTrial(time, old.isPresent())).orElse(known);
        });
        try {
            write(name, Optional.of(document));
        } catch (RuntimeException e) {
            history.edit(name, revisions -> revisions.withTrial(earlier));
            throw e;
        }
        // As the datastore has it, which leaves out empty containers.
        PolicyDocument stored = current().named(name).orElse(document);
        Revisions after = history.edit(name, revisions -> (confirmBy.isPresent() ? revisions
            : revisions.withTrial(null)).recording(stored.text(), fields.text("comment").orElse(""), now()));
        ObjectNode output = Json.object().put("revision", after.newest())
            .put("fingerprint", stored.policy().fingerprint());
        confirmBy.ifPresent(time -> output.put("confirm-by", time.toString()));
        return output.set("shadowed-rule", Json.of(Shadows.in(document.policy())));
    }

    JsonNode confirm(JsonNode input) {
        history.edit(known(input).policy(), revisions -> {
            if (revisions.trial() == null) {
                throw new NoSuchElementException("No commit of policy '" + revisions.policy()
                    + "' waits to be confirmed; list-revisions shows whether it was rolled back");
            }
            return revisions.withTrial(null);
        });
        return Json.object();
    }

    JsonNode rollBack(JsonNode input) {
        Revisions revisions = known(input);
        long previous = revisions.newest() - (current().named(revisions.policy()).isPresent() ? 1 : 0);
        return Json.object().put("revision",
            restore(revisions.get(number(input, "revision", previous)), "Back to revision ").newest());
    }

    JsonNode listRevisions(JsonNode input) {
        Revisions revisions = known(input);
        ObjectNode output = Json.object();
        Optional.ofNullable(revisions.trial())
            .ifPresent(trial -> output.put("confirm-by", trial.confirmBy().toString()));
        ArrayNode list = output.putArray("revision");
        revisions.list().forEach(revision -> list.addObject().put("number", revision.number())
            .put("time", revision.time().toString()).put("comment", revision.comment()));
        return output;
    }

    JsonNode diff(JsonNode input) {
        Revisions revisions = known(input);
        long to = number(input, "to", revisions.newest());
        PolicyDocument later = PolicyDocument.parse(revisions.get(to).document());
        long from = number(input, "from", to - 1);
        PolicyDocument earlier = from == 0 ? null : PolicyDocument.parse(revisions.get(from).document());
        return Json.object().set("change", Json.of(PolicyDiff.between(earlier, later)));
    }

    /** The policy in an RPC's input. */
    static PolicyDocument candidate(JsonNode input) {
        if (!input.has("policy")) {
            throw new IllegalArgumentException("'policy' is required");
        }
        return PolicyDocument.of(input.get("policy"));
    }

    private Revisions restore(Revisions.Revision revision, String why) {
        PolicyDocument document = PolicyDocument.parse(revision.document());
        String name = document.policy().name();
        write(name, Optional.of(document));
        return history.edit(name,
            revisions -> revisions.withTrial(null).recording(document.text(), why + revision.number(), now()));
    }

    private void write(String name, Optional<PolicyDocument> document) {
        Optional<Policy> entry = document.map(yang::toPolicy);
        PolicyKey key = new PolicyKey(new Name(name));
        datastore.editConfig(YangJson.FIREWALL.toBuilder().child(Policy.class, key).build(), old -> entry).join();
    }

    private Revisions known(JsonNode input) {
        Revisions revisions = history.read(new JsonFields(input, "").required("policy"));
        if (revisions.list().isEmpty()) {
            throw new NoSuchElementException("There is no policy '" + revisions.policy() + "'");
        }
        return revisions;
    }

    private static long number(JsonNode input, String leaf, long absent) {
        return new JsonFields(input, "").number(leaf, 0, 0xffffffffL).orElse(absent);
    }

    private Instant now() {
        return clock.instant().truncatedTo(ChronoUnit.MILLIS);
    }
}
