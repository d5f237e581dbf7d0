package org.oko.antiddos.core.model;

import java.nio.charset.StandardCharsets;
import java.util.UUID;
import org.eclipse.jdt.annotation.Nullable;

/**
 * A remedy for one service and what has been decided about it. This is all that a restarted controller, or another
 * member of the cluster, needs to keep it in force.
 *
 * @param attack the id of the attack that caused it, or null if an operator added it
 * @param expires 0 if it lasts as long as the flood
 * @param patience how many quiet times must pass before it is withdrawn
 * @param revision grows with each change, so that the later of two copies wins
 */
public record Mitigation(String service, Remedy remedy, @Nullable String attack, Decision decision, long created,
        long expires, int patience, long revision, @Nullable Escalation escalation) {
    /** Whether switches are to enforce it. */
    public enum Decision {
        MONITORED, AWAITING_APPROVAL, REJECTED, ENFORCED, APPROVED
    }

    public Mitigation {
        if (service == null || remedy == null || decision == null) {
            throw new IllegalArgumentException("A mitigation needs a service, a remedy and a decision");
        }
    }

    public Mitigation(String service, Remedy remedy, @Nullable String attack, Decision decision, long created,
            long expires, int patience, long revision) {
        this(service, remedy, attack, decision, created, expires, patience, revision, null);
    }

    /** The same wherever and whenever the same packets are meant, so two members that find one flood agree. */
    public static String id(String service, Remedy remedy, boolean manual) {
        byte[] subject = (remedy.kind() + " " + remedy.signature() + " " + manual).getBytes(StandardCharsets.UTF_8);
        return service + "-" + UUID.nameUUIDFromBytes(subject).toString().substring(0, 8);
    }

    public String id() {
        return id(service, remedy, manual());
    }

    public boolean manual() {
        return attack == null;
    }

    public boolean enforced() {
        return decision == Decision.ENFORCED || decision == Decision.APPROVED;
    }

    /** When one that awaits approval is decided without an answer. */
    public long approvalDeadline(Response response) {
        return revision + response.approvalTimeout().toMillis();
    }

    /** The same packets under the same decision, with another scope or tactic. */
    public Mitigation revised(Remedy other) {
        return new Mitigation(service, other, attack, decision, created, expires, patience, revision + 1, escalation);
    }

    public Mitigation escalated(@Nullable Escalation other) {
        return new Mitigation(service, remedy, attack, decision, created, expires, patience, revision + 1, other);
    }

    public Mitigation decided(Decision other, long now) {
        return new Mitigation(service, remedy, attack, other, created, expires, patience, Math.max(now, revision + 1),
            other == Decision.REJECTED || other == Decision.MONITORED ? null : escalation);
    }
}
