package org.oko.compiler.server;

import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.LongAdder;

/** The sidecar's counters, in the text format of Prometheus. */
final class Metrics {
    private final Map<Integer, LongAdder> responses = new ConcurrentSkipListMap<>();
    private final LongAdder hits = new LongAdder();
    private final Map<String, LongAdder> jobs = new ConcurrentSkipListMap<>();
    private final Map<String, LongAdder> nanos = new ConcurrentSkipListMap<>();

    void responded(int status) {
        responses.computeIfAbsent(status, key -> new LongAdder()).increment();
    }

    void cacheHit() {
        hits.increment();
    }

    void worked(String lane, long elapsedNanos) {
        jobs.computeIfAbsent(lane, key -> new LongAdder()).increment();
        nanos.computeIfAbsent(lane, key -> new LongAdder()).add(elapsedNanos);
    }

    String text(long cacheBytes, Map<String, Lane> lanes) {
        var text = new StringBuilder();
        heading(text, "responses_total", "counter", "Responses by HTTP status");
        responses.forEach((status, count) -> sample(text, "responses_total{status=\"" + status + "\"}", count));
        heading(text, "job_seconds", "summary", "Time spent on requests that the cache could not answer");
        nanos.forEach((lane, sum) -> {
            sample(text, "job_seconds_sum{lane=\"" + lane + "\"}", sum.sum() / 1e9);
            sample(text, "job_seconds_count{lane=\"" + lane + "\"}", jobs.get(lane));
        });
        heading(text, "cache_hits_total", "counter", "Requests that the cache answered");
        sample(text, "cache_hits_total", hits);
        heading(text, "cache_bytes", "gauge", "Size of the cache");
        sample(text, "cache_bytes", cacheBytes);
        heading(text, "jobs", "gauge", "Requests that are running or waiting");
        lanes.forEach((name, lane) -> sample(text, "jobs{lane=\"" + name + "\"}", lane.present()));
        return text.toString();
    }

    private static void heading(StringBuilder text, String name, String type, String help) {
        text.append("# HELP oko_compiler_").append(name).append(' ').append(help).append(".\n# TYPE oko_compiler_")
            .append(name).append(' ').append(type).append('\n');
    }

    private static void sample(StringBuilder text, String name, Number value) {
        text.append("oko_compiler_").append(name).append(' ').append(value).append('\n');
    }
}
