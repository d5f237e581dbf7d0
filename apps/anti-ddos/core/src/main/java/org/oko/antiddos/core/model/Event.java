package org.oko.antiddos.core.model;

import org.eclipse.jdt.annotation.Nullable;

/** Something that an operator wants to hear of. The start and the end of an attack have its flood. */
public record Event(Type type, long time, String service, @Nullable String attack, @Nullable String mitigation,
        String message, @Nullable Flood flood) {
    /** What happened. */
    public enum Type {
        ATTACK_STARTED, ATTACK_ENDED, FLASH_CROWD, MITIGATION_PROPOSED, APPROVAL_NEEDED, MITIGATION_INSTALLED,
        MITIGATION_REJECTED, MITIGATION_WITHDRAWN, ESCALATED, ESCALATION_REFUSED, ESCALATION_ENDED
    }

    public static Event about(Mitigation mitigation, Type type, long time, String message) {
        return new Event(type, time, mitigation.service(), mitigation.attack(), mitigation.id(), message, null);
    }
}
