package org.oko.lab.dapper.study;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** How Dapper did on some batches. Shares are from 0 to 1. */
public record Score(List<Outcome> outcomes) {
    /** The diagnosis was tuned on seeds below this one. */
    public static final long FIRST_UNSEEN_SEED = 2001;
    /** Of each kind: 576 connections on slow paths, and 48 on fast ones. */
    public static final int FULL_BATCHES = 12;

    /** Runs one batch after the other. */
    public static List<Study> runBatches(Scenario.Batch batch, int batches, Path folder) throws IOException {
        List<Study> studies = new ArrayList<>();
        for (long seed = FIRST_UNSEEN_SEED; seed < FIRST_UNSEEN_SEED + batches; seed++) {
            studies.add(new Study(seed, batch, folder.resolve(batch.name() + seed)).run());
        }
        return studies;
    }

    public static Score of(List<Study> studies, Tap tap, Vantage... vantages) throws IOException {
        List<Outcome> outcomes = new ArrayList<>();
        for (Study study : studies) {
            outcomes.addAll(study.outcomes(tap, vantages));
        }
        return new Score(outcomes);
    }

    public Score only(Predicate<Outcome> test) {
        return new Score(outcomes.stream().filter(test).toList());
    }

    public Score plus(Score other) {
        return new Score(Stream.concat(outcomes.stream(), other.outcomes.stream()).toList());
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

    public double mean(ToDoubleFunction<Outcome> figure) {
        return outcomes.stream().mapToDouble(figure).average().orElseThrow();
    }

    /** Summed over connections without regard to sign, so that errors cannot cancel. */
    public long miscountedRetransmissions() {
        return outcomes.stream().mapToLong(Outcome::retransmissionError).sum();
    }

    public long retransmissions() {
        return outcomes.stream().mapToLong(outcome -> outcome.truth().ends().retransmissions()).sum();
    }
}
