package org.oko.antiddos.core.model;

import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import org.oko.packet.IpPrefix;

/**
 * One attack on one service, under way or past.
 *
 * @param kind that of its first vector
 * @param prefixes what the service held at the time
 * @param end 0 until it is over
 * @param peakRate packets a second
 */
public record Attack(String id, String service, List<String> prefixes, Kind kind, long start, long detected, long end,
        long peakRate, List<String> victims, List<String> switches, List<MitigationReport> mitigations,
        Anatomy anatomy) {
    public static final int MAX_VICTIMS = 16;

    public Attack {
        anatomy = Objects.requireNonNullElse(anatomy, Anatomy.UNKNOWN);
    }

    public Attack(String id, String service, List<String> prefixes, Kind kind, long start, long detected, long end,
            long peakRate, List<String> victims, List<String> switches, List<MitigationReport> mitigations) {
        this(id, service, prefixes, kind, start, detected, end, peakRate, victims, switches, mitigations,
            Anatomy.UNKNOWN);
    }

    /** Its vectors by name. The first release stored none, and had one for each kind. */
    public List<Anatomy.Vector> vectors() {
        return anatomy.vectors().isEmpty() ? List.of(new Anatomy.Vector(kind == Kind.FRAGMENT ? "IP fragments"
            : kind + " flood", kind, peakRate, 0)) : anatomy.vectors();
    }

    public String title() {
        return vectors().stream().map(Anatomy.Vector::name).collect(Collectors.joining(", "))
            + (anatomy.outbound() ? " from " : " on ") + service;
    }

    /** When a switch confirmed the first mitigation, or 0. */
    public long mitigated() {
        return mitigations.stream().mapToLong(MitigationReport::installed).reduce(0, Reports::earliest);
    }

    /** By this app: its mitigations, and the SYNs that got a cookie in the server's place. */
    public long dropped() {
        return mitigations.stream().mapToLong(MitigationReport::dropped).sum()
            + anatomy.droppedElsewhere().getOrDefault(Anatomy.COOKIES, 0L);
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
                report.dropped(), report.lastActive(), true)).toList(), anatomy);
    }

    /** Adds what another member of the cluster saw of the same attack. */
    public Attack merge(Attack other) {
        return new Attack(id, service, prefixes, kind, Math.min(start, other.start), Math.min(detected, other.detected),
            end == 0 || other.end == 0 ? 0 : Math.max(end, other.end), peakRate + other.peakRate,
            Reports.union(victims, other.victims).stream().limit(MAX_VICTIMS).toList(),
            Reports.union(switches, other.switches), Reports.joinMitigations(mitigations, other.mitigations),
            anatomy.merge(other.anatomy));
    }

    public static List<Attack> merge(List<Attack> one, List<Attack> other) {
        return Reports.join(one, other, Attack::id, Attack::merge);
    }
}
