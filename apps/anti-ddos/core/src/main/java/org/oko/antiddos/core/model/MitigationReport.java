package org.oko.antiddos.core.model;

/**
 * A mitigation and its effect.
 *
 * @param installed when a switch first confirmed it, or 0
 * @param lastActive when its flood was last seen
 * @param homeless whether there are switches, and none of them can enforce it
 */
public record MitigationReport(Mitigation mitigation, long installed, long dropped, long lastActive,
        boolean withdrawn, boolean homeless) {
    /** What users see. The last two come from {@link Status#stateOf}, which knows the switches. */
    public enum State {
        MONITORED, AWAITING_APPROVAL, REJECTED, INSTALLING, ACTIVE, WITHDRAWN, BYPASSED, UNCONFIRMED
    }

    public MitigationReport(Mitigation mitigation, long installed, long dropped, long lastActive, boolean withdrawn) {
        this(mitigation, installed, dropped, lastActive, withdrawn, false);
    }

    public State state() {
        return switch (mitigation.decision()) {
            case MONITORED -> State.MONITORED;
            case AWAITING_APPROVAL -> withdrawn ? State.WITHDRAWN : State.AWAITING_APPROVAL;
            case REJECTED -> State.REJECTED;
            case ENFORCED, APPROVED -> withdrawn ? State.WITHDRAWN : homeless ? State.MONITORED
                : installed != 0 ? State.ACTIVE : State.INSTALLING;
        };
    }

    /** Adds what another member of the cluster reports of the same mitigation. */
    public MitigationReport merge(MitigationReport other) {
        return new MitigationReport(mitigation.revision() >= other.mitigation.revision() ? mitigation
            : other.mitigation,
            Reports.earliest(installed, other.installed), dropped + other.dropped,
            Math.max(lastActive, other.lastActive), withdrawn && other.withdrawn, homeless && other.homeless);
    }
}
