package org.oko.antiddos.core.engine;

import java.util.EnumSet;
import java.util.Set;
import org.oko.antiddos.core.model.Escalation;
import org.oko.antiddos.core.model.Mitigation;
import org.oko.antiddos.core.model.MitigationReport;

/** A mitigation with what this node knows of its effect. */
final class Tracked {
    private final String id;
    private final DropMeter drops;
    private final DropMeter unsampledDrops;
    private final Set<Escalation.Method> refused = EnumSet.noneOf(Escalation.Method.class);
    private Mitigation mitigation;
    private boolean homeless;
    private boolean leftToOperator;
    private long installed;
    private long lastActive;
    private long watchedSince;

    Tracked(Mitigation mitigation, long now) {
        this.id = mitigation.id();
        this.mitigation = mitigation;
        this.drops = new DropMeter(mitigation.created());
        this.unsampledDrops = new DropMeter(mitigation.created());
        this.lastActive = mitigation.created();
        this.watchedSince = now;
    }

    String id() {
        return id;
    }

    Mitigation mitigation() {
        return mitigation;
    }

    void replace(Mitigation changed) {
        mitigation = changed;
        if (!changed.enforced()) {
            installed = 0;
        }
    }

    DropMeter drops() {
        return drops;
    }

    /** The part of the drops that the sampler never saw. */
    DropMeter unsampledDrops() {
        return unsampledDrops;
    }

    /** Returns whether this is the first switch to confirm it. */
    boolean confirm(long now) {
        boolean first = installed == 0 && mitigation.enforced();
        if (first) {
            installed = now;
        }
        return first;
    }

    void activeAt(long time) {
        lastActive = Math.max(lastActive, time);
    }

    /** Silence counts only from now, because until now the flood may have gone unseen. */
    void watchFrom(long now) {
        watchedSince = now;
    }

    long quietFor(long now) {
        return now - Math.max(lastActive, watchedSince);
    }

    MitigationReport report(boolean withdrawn) {
        return new MitigationReport(mitigation, installed, drops.total(), lastActive, withdrawn, homeless);
    }

    void homeless(boolean noSwitchCanEnforceIt) {
        homeless = noSwitchCanEnforceIt;
    }

    /** An escalation that an operator has lifted is not made again by itself. */
    void leaveToOperator() {
        leftToOperator = true;
    }

    boolean isLeftToOperator() {
        return leftToOperator;
    }

    boolean isFirstRefusal(Escalation.Method method) {
        return refused.add(method);
    }
}
