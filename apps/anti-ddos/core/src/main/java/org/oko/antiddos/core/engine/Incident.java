package org.oko.antiddos.core.engine;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.oko.antiddos.core.detect.Sample;
import org.oko.antiddos.core.history.AttackStore;
import org.oko.antiddos.core.model.Anatomy;
import org.oko.antiddos.core.model.Attack;
import org.oko.antiddos.core.model.Flood;
import org.oko.antiddos.core.model.MitigationReport;
import org.oko.antiddos.core.model.Remedy;
import org.oko.antiddos.core.model.Service;
import org.oko.antiddos.core.model.Traffic.Rate;
import org.oko.packet.Headers;
import org.oko.packet.IpPrefix;
import org.oko.packet.PcapWriter;

/** The record of an attack that is under way. */
final class Incident {
    private static final int MAX_SAMPLES = 256;
    private static final int MAX_MITIGATIONS = 64;
    /** As much as the sampler captures. */
    private static final int SNAP_LENGTH = 150;

    private final Attack opening;
    /** With the weight of their samples. */
    private final Map<String, Long> victims = new LinkedHashMap<>();
    private final Set<String> switches;
    private final LinkedHashMap<String, MitigationReport> mitigations = new LinkedHashMap<>();
    private final Map<String, Long> droppedEarlier = new LinkedHashMap<>();
    private final List<Sample> samples = new ArrayList<>();
    private final Map<String, Anatomy.Vector> vectors = new LinkedHashMap<>();
    private final Map<String, Long> droppedElsewhere;
    private final Shares sources;
    private final Shares sourcePorts;
    private final Shares ports;
    private final boolean outbound;
    private long peakBits;
    private int savedSamples;
    private long start;
    private long lastActive;
    private long peakRate;
    private double sampledPackets;
    private double sampledBytes;

    /** Goes on from a stored record if there is one. */
    Incident(String id, Service service, Remedy first, long now, AttackStore store) {
        outbound = first.isOutbound();
        opening = store.attack(id).orElseGet(() -> new Attack(id, service.name(),
            service.prefixes().stream().map(IpPrefix::toString).toList(), first.kind(), now, now, 0, 0, List.of(),
            List.of(), List.of()));
        opening.victims().forEach(victim -> victims.put(victim, 0L));
        switches = new LinkedHashSet<>(opening.switches());
        opening.mitigations().forEach(report -> mitigations.put(report.mitigation().id(), report));
        savedSamples = store.capture(id).isPresent() ? MAX_SAMPLES : 0;
        start = opening.start();
        lastActive = now;
        peakRate = opening.peakRate();
        Anatomy anatomy = opening.anatomy();
        anatomy.vectors().forEach(vector -> vectors.put(vector.name(), vector));
        name(first, Rate.NONE);
        peakBits = anatomy.peakBits();
        droppedElsewhere = new TreeMap<>(anatomy.droppedElsewhere());
        sources = new Shares(anatomy.sources());
        sourcePorts = new Shares(anatomy.sourcePorts());
        ports = new Shares(anatomy.ports());
    }

    String id() {
        return opening.id();
    }

    long start() {
        return start;
    }

    /** Takes the rate of the whole attack. */
    void peak(Rate rate) {
        peakRate = Math.max(peakRate, rate.packets());
        peakBits = Math.max(peakBits, rate.bits());
    }

    /** Takes the rate of the vector that a remedy is for. */
    void name(Remedy remedy, Rate rate) {
        vectors.merge(remedy.vector(), new Anatomy.Vector(remedy.vector(), remedy.kind(), rate.packets(), rate.bits()),
            (old, now) -> new Anatomy.Vector(old.name(), old.kind(), Math.max(old.peakRate(), now.peakRate()),
                Math.max(old.peakBits(), now.peakBits())));
        peak(rate);
    }

    /** The count may be negative, where it makes up for one that was read too early. */
    void droppedBy(String who, long count) {
        droppedElsewhere.merge(who, count, Long::sum);
    }

    /** Keeps up to {@code quota} of the samples, so that later vectors find room too. */
    void witness(List<Sample> flood, int quota) {
        Headers headers = new Headers();
        for (Sample sample : flood) {
            start = Math.min(start, sample.time());
            switches.add(sample.device());
            sampledPackets += sample.weight();
            sampledBytes += (double) sample.weight() * sample.wireBytes();
            if (headers.parse(sample.frame()).isIp()) {
                boolean hasPorts = headers.isTcp() || headers.isUdp();
                sources.add(headers.source(), sample.weight());
                sourcePorts.add(hasPorts ? headers.sourcePort() : null, sample.weight());
                ports.add(hasPorts ? headers.destinationPort() : null, sample.weight());
                String victim = headers.destination().toString();
                if (victims.size() < Attack.MAX_VICTIMS || victims.containsKey(victim)) {
                    victims.merge(victim, sample.weight(), Long::sum);
                }
            }
        }
        samples.addAll(flood.subList(0, Math.min(Math.min(quota, flood.size()), MAX_SAMPLES - samples.size())));
    }

    /** A signature that comes back within one attack keeps its first time and its drops. */
    void note(MitigationReport report) {
        String id = report.mitigation().id();
        MitigationReport before = mitigations.get(id);
        if (before == null && report.mitigation().manual() && report.dropped() == 0) {
            // Until it hits something, an operator's mitigation has nothing to do with this attack.
            return;
        }
        if (before != null && before.mitigation().created() != report.mitigation().created()) {
            droppedEarlier.put(id, before.dropped());
        }
        long dropped = Math.max(droppedEarlier.getOrDefault(id, 0L) + report.dropped(),
            before == null ? 0 : before.dropped());
        long installed = before == null || before.installed() == 0 ? report.installed() : before.installed();
        if (before != null || mitigations.size() < MAX_MITIGATIONS) {
            mitigations.put(id, new MitigationReport(report.mitigation(), installed, dropped, report.lastActive(),
                report.withdrawn(), report.homeless()));
        }
        lastActive = Math.max(lastActive, report.lastActive());
    }

    Attack snapshot(boolean over) {
        return new Attack(opening.id(), opening.service(), opening.prefixes(), opening.kind(), start,
            opening.detected(), over ? lastActive : 0, peakRate, List.copyOf(victims.keySet()),
            List.copyOf(switches), List.copyOf(mitigations.values()), new Anatomy(outbound,
                List.copyOf(vectors.values()), peakBits, sources.top(), sourcePorts.top(), ports.top(),
                droppedElsewhere.entrySet().stream().filter(by -> by.getValue() > 0)
                    .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue))));
    }

    Flood flood(boolean over) {
        return new Flood(snapshot(over), victims.entrySet().stream().filter(victim -> victim.getValue() > 0)
            .max(Map.Entry.comparingByValue()).map(Map.Entry::getKey).orElse(null),
            sampledPackets > 0 ? sampledBytes / sampledPackets : 0);
    }

    void save(AttackStore store, boolean over) {
        store.save(snapshot(over));
        if (samples.size() > savedSamples) {
            savedSamples = samples.size();
            store.saveCapture(id(), pcap());
        }
    }

    private byte[] pcap() {
        var bytes = new ByteArrayOutputStream();
        try (PcapWriter writer = PcapWriter.create(bytes, SNAP_LENGTH)) {
            for (Sample sample : samples.stream().sorted((a, b) -> Long.compare(a.time(), b.time())).toList()) {
                writer.write(TimeUnit.MILLISECONDS.toNanos(sample.time()), sample.frame());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }
}
