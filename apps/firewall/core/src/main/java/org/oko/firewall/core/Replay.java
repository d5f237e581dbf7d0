package org.oko.firewall.core;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.function.LongSupplier;
import java.util.function.ObjLongConsumer;
import org.oko.firewall.core.OfflineFirewall.Verdict;
import org.oko.pipeline.EarlyFragments;

/** Gives a firewall a sequence of frames, holding fragments as a switch does, and reports the verdicts in order. */
public final class Replay {
    private static final Verdict GIVEN_UP = new Verdict(false, "fragment");
    /** Bounds the memory for the verdicts behind a fragment that waits. */
    private static final int MAX_UNREPORTED = 1_000_000;

    private final OfflineFirewall firewall;
    private final ObjLongConsumer<Verdict> report;
    private final SequencedMap<Long, Verdict> unreported = new LinkedHashMap<>();
    private final EarlyFragments early;

    /** The clock is the firewall's. {@code report} is given each frame's verdict and number. */
    public Replay(OfflineFirewall firewall, LongSupplier clock, ObjLongConsumer<Verdict> report) {
        this.firewall = firewall;
        this.report = report;
        early = new EarlyFragments(clock, held -> unreported.put(held.number(), GIVEN_UP));
    }

    public void judge(long number, int port, byte[] frame, int offset, int length) {
        Verdict verdict = firewall.judge(port, frame, offset, length);
        boolean held = verdict.equals(OfflineFirewall.HELD);
        if (!held && unreported.isEmpty()) {
            report.accept(verdict, number);
            return;
        }
        Optional<EarlyFragments.Place> place = EarlyFragments.Place.of(frame, offset, length);
        unreported.put(number, held && place.isEmpty() ? GIVEN_UP : verdict);
        place.filter(found -> held || found.first()).ifPresent(found ->
            early.offer(found, port, frame, offset, length, number).forEach(this::judgeAgain));
        early.expire();
        if (unreported.size() > MAX_UNREPORTED) {
            early.giveUpAll();
        }
        flush();
    }

    /** Denies the fragments whose first never came. */
    public void finish() {
        early.giveUpAll();
        flush();
    }

    private void judgeAgain(EarlyFragments.Held held) {
        byte[] frame = held.frame();
        Verdict verdict = firewall.judge(held.inPort(), frame, 0, frame.length);
        unreported.put(held.number(), verdict);
        if (verdict.equals(OfflineFirewall.HELD)) {
            early.offer(EarlyFragments.Place.of(frame, 0, frame.length).orElseThrow(), held.inPort(), frame, 0,
                frame.length, held.number());
        }
    }

    private void flush() {
        while (!unreported.isEmpty() && !unreported.firstEntry().getValue().equals(OfflineFirewall.HELD)) {
            Map.Entry<Long, Verdict> first = unreported.pollFirstEntry();
            report.accept(first.getValue(), first.getKey());
        }
    }
}
