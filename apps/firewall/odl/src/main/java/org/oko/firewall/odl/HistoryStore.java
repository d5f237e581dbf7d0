package org.oko.firewall.odl;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.oko.firewall.core.history.Revisions;
import org.oko.firewall.core.policy.PolicyDocument;
import org.oko.plugin.api.Datastore;
import org.opendaylight.yang.gen.v1.urn.ietf.params.xml.ns.yang.ietf.yang.types.rev130715.DateAndTime;
import org.opendaylight.yang.gen.v1.urn.oko.firewall.rev261225.FirewallHistory;
import org.opendaylight.yang.gen.v1.urn.oko.firewall.rev261225.firewall.history.Policy;
import org.opendaylight.yang.gen.v1.urn.oko.firewall.rev261225.firewall.history.PolicyBuilder;
import org.opendaylight.yang.gen.v1.urn.oko.firewall.rev261225.firewall.history.PolicyKey;
import org.opendaylight.yang.gen.v1.urn.oko.firewall.rev261225.firewall.history.policy.Revision;
import org.opendaylight.yang.gen.v1.urn.oko.firewall.rev261225.firewall.history.policy.RevisionBuilder;
import org.opendaylight.yangtools.binding.DataObjectIdentifier;
import org.opendaylight.yangtools.binding.util.BindingMap;
import org.opendaylight.yangtools.yang.common.Uint32;

/** Keeps revisions in the config datastore, which outlives a restart and the loss of a node. Its methods block. */
final class HistoryStore {
    static final DataObjectIdentifier<FirewallHistory> ROOT =
        DataObjectIdentifier.builder(FirewallHistory.class).build();

    /** A deleted policy can be rolled back to, while it is among the latest so many. */
    private static final int DELETED_KEPT = 16;

    private final Datastore datastore;

    HistoryStore(Datastore datastore) {
        this.datastore = datastore;
    }

    /** The policies whose trial has run out. */
    static List<String> overdue(FirewallHistory history, Instant now) {
        return history.nonnullPolicy().values().stream()
            .filter(policy -> policy.getConfirmBy() != null && !instant(policy.getConfirmBy()).isAfter(now))
            .map(Policy::getName).toList();
    }

    Revisions read(String policy) {
        return revisions(policy, datastore.readConfig(path(policy)).join());
    }

    Revisions edit(String policy, UnaryOperator<Revisions> edit) {
        AtomicReference<Revisions> result = new AtomicReference<>();
        datastore.patchConfig(path(policy), stored -> {
            result.set(edit.apply(revisions(policy, stored)));
            return Optional.of(result.get()).filter(next -> !next.list().isEmpty() || next.trial() != null)
                .map(HistoryStore::stored);
        }).join();
        return result.get();
    }

    void forgetOldest(FirewallHistory history, Predicate<String> isDeleted) {
        history.nonnullPolicy().values().stream()
            .filter(policy -> isDeleted.test(policy.getName()) && policy.getConfirmBy() == null)
            .sorted(Comparator.comparing(HistoryStore::lastChange).reversed()).skip(DELETED_KEPT)
            .forEach(policy -> datastore.editConfig(path(policy.getName()), stored -> Optional.empty()).join());
    }

    private static Instant lastChange(Policy policy) {
        return policy.nonnullRevision().values().stream().map(revision -> instant(revision.getTime()))
            .max(Comparator.naturalOrder()).orElse(Instant.EPOCH);
    }

    private static DataObjectIdentifier<Policy> path(String policy) {
        return ROOT.toBuilder().child(Policy.class, new PolicyKey(policy)).build();
    }

    private static Revisions revisions(String name, Optional<Policy> stored) {
        return stored.map(policy -> new Revisions(name,
            policy.nonnullRevision().values().stream().sorted(Comparator.comparing(Revision::getNumber))
                .map(revision -> new Revisions.Revision(revision.getNumber().longValue(), instant(revision.getTime()),
                    revision.requireComment(), unzip(revision.getDocument()))).toList(),
            policy.getConfirmBy() == null ? null
                : new Revisions.Trial(instant(policy.getConfirmBy()), policy.requireFallBackTo().longValue())))
            .orElse(Revisions.none(name));
    }

    private static Policy stored(Revisions revisions) {
        PolicyBuilder policy = new PolicyBuilder().setName(revisions.policy()).setRevision(revisions.list().stream()
            .map(revision -> new RevisionBuilder().setNumber(Uint32.valueOf(revision.number()))
                .setTime(new DateAndTime(revision.time().toString())).setComment(revision.comment())
                .setDocument(zip(revision.document())).build())
            .collect(BindingMap.toMap()));
        Revisions.Trial trial = revisions.trial();
        if (trial != null) {
            policy.setConfirmBy(new DateAndTime(trial.confirmBy().toString()))
                .setFallBackTo(Uint32.valueOf(trial.fallBackTo()));
        }
        return policy.build();
    }

    private static Instant instant(DateAndTime time) {
        return Instant.parse(time.getValue());
    }

    private static byte[] zip(String text) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(bytes)) {
            out.write(text.getBytes(StandardCharsets.UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    private static String unzip(byte[] bytes) {
        try (InputStream in = new GZIPInputStream(new ByteArrayInputStream(bytes))) {
            return new String(in.readNBytes(PolicyDocument.MAX_BYTES), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
