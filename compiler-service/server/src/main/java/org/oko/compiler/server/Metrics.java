package org.oko.compiler.server;

import io.prometheus.metrics.core.metrics.Counter;
import io.prometheus.metrics.core.metrics.Gauge;
import io.prometheus.metrics.core.metrics.Summary;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import io.prometheus.metrics.model.snapshots.Unit;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Map;

/** The sidecar's series for Prometheus. */
final class Metrics {
    private final PrometheusRegistry registry = new PrometheusRegistry();
    private final Counter responses = Counter.builder().name("oko_compiler_responses_total")
        .help("Responses by HTTP status.").labelNames("status").withoutExemplars().register(registry);
    private final Counter hits = Counter.builder().name("oko_compiler_cache_hits_total")
        .help("Requests that the cache answered.").withoutExemplars().register(registry);
    private final Summary work = Summary.builder().name("oko_compiler_job_seconds")
        .help("Time spent on requests that the cache could not answer.").labelNames("lane").withoutExemplars()
        .register(registry);
    private final Gauge cache = Gauge.builder().name("oko_compiler_cache_bytes").help("Size of the cache.")
        .withoutExemplars().register(registry);
    private final Gauge jobs = Gauge.builder().name("oko_compiler_jobs").help("Requests that are running or waiting.")
        .labelNames("lane").withoutExemplars().register(registry);

    void responded(int status) {
        responses.labelValues(Integer.toString(status)).inc();
    }

    void cacheHit() {
        hits.inc();
    }

    void worked(String lane, long elapsedNanos) {
        work.labelValues(lane).observe(Unit.nanosToSeconds(elapsedNanos));
    }

    String text(long cacheBytes, Map<String, Lane> lanes) {
        cache.set(cacheBytes);
        lanes.forEach((name, lane) -> jobs.labelValues(name).set(lane.present()));
        var text = new ByteArrayOutputStream();
        try {
            PrometheusTextFormatWriter.create().write(text, registry.scrape());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString(StandardCharsets.UTF_8);
    }
}
