package org.oko.lab.dapper.study;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.oko.dapper.core.diagnosis.Limit;

/** How Dapper did on some batches, seen from one vantage. Shares are from 0 to 1. */
public record Score(List<Outcome> outcomes) {
    /** The diagnosis was tuned on seeds below this one. */
    public static final long FIRST_UNSEEN_SEED = 1001;
    /** 216 connections. */
    public static final int FULL_BATCHES = 8;

    /** Runs batches of one scenario of each kind and congestion control, one batch after the other. */
    public static List<Study> runBatches(int batches, Path folder) throws IOException {
        List<Study> studies = new ArrayList<>();
        for (long seed = FIRST_UNSEEN_SEED; seed < FIRST_UNSEEN_SEED + batches; seed++) {
            studies.add(new Study(seed, Scenario.ROUND, folder.resolve(Long.toString(seed))).run());
        }
        return studies;
    }

    public static Score of(List<Study> studies, Vantage vantage) throws IOException {
        List<Outcome> outcomes = new ArrayList<>();
        for (Study study : studies) {
            outcomes.addAll(study.outcomes(vantage));
        }
        return new Score(outcomes);
    }

    /** The connections that have this limit at some time. */
    public Score ofClass(Limit limit) {
        return new Score(outcomes.stream().filter(outcome -> outcome.hasClass(limit)).toList());
    }

    public int size() {
        return outcomes.size();
    }

    public long count(Predicate<Outcome> test) {
        return outcomes.stream().filter(test).count();
    }

    public double share(Predicate<Outcome> test) {
        return (double) count(test) / size();
    }

    public List<Outcome> wrong() {
        return outcomes.stream().filter(outcome -> !outcome.isRight()).toList();
    }

    public double meanRttError() {
        return outcomes.stream().mapToDouble(Outcome::rttError).average().orElseThrow();
    }

    /** Summed over connections without regard to sign, so that errors cannot cancel. */
    public long miscountedRetransmissions() {
        return outcomes.stream().mapToLong(Outcome::retransmissionError).sum();
    }

    public long retransmissions() {
        return outcomes.stream().mapToLong(outcome -> outcome.truth().retransmissions()).sum();
    }
}
