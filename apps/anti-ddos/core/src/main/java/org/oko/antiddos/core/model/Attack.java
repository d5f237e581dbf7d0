package org.oko.antiddos.core.model;

import java.util.List;
import org.oko.packet.IpPrefix;

/**
 * One attack on one service, under way or past.
 *
 * @param prefixes what the service held at the time
 * @param end 0 until it is over
 * @param peakRate packets a second
 */
public record Attack(String id, String service, List<String> prefixes, Kind kind, long start, long detected, long end,
        long peakRate, List<String> victims, List<String> switches, List<MitigationReport> mitigations) {
    public static final int MAX_VICTIMS = 16;

    /** When a switch confirmed the first mitigation, or 0. */
    public long mitigated() {
        return mitigations.stream().mapToLong(MitigationReport::installed).reduce(0, Reports::earliest);
    }

    public long dropped() {
        return mitigations.stream().mapToLong(MitigationReport::dropped).sum();
    }

    /** Whether the service held some of this prefix. */
    public boolean concerns(IpPrefix prefix) {
        return prefixes.stream().map(IpPrefix::parse).anyMatch(prefix::overlaps);
    }

    /** Ends an attack that nobody watched to its end, at the last time that is known of it. */
    public Attack abandoned() {
        long last = mitigations.stream().mapToLong(MitigationReport::lastActive).reduce(detected, Math::max);
        return new Attack(id, service, prefixes, kind, start, detected, last, peakRate, victims, switches,
            mitigations.stream().map(report -> new MitigationReport(report.mitigation(), report.installed(),
                report.dropped(), report.lastActive(), true)).toList());
    }

    /** Adds what another member of the cluster saw of the same attack. */
    public Attack merge(Attack other) {
        return new Attack(id, service, prefixes, kind, Math.min(start, other.start), Math.min(detected, other.detected),
            end == 0 || other.end == 0 ? 0 : Math.max(end, other.end), peakRate + other.peakRate,
            Reports.union(victims, other.victims).stream().limit(MAX_VICTIMS).toList(),
            Reports.union(switches, other.switches), Reports.joinMitigations(mitigations, other.mitigations));
    }

    public static List<Attack> merge(List<Attack> one, List<Attack> other) {
        return Reports.join(one, other, Attack::id, Attack::merge);
    }
}
