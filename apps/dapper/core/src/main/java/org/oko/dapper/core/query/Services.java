package org.oko.dapper.core.query;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import org.oko.app.history.Period;
import org.oko.dapper.core.diagnosis.Detail;
import org.oko.dapper.core.diagnosis.Ends;
import org.oko.dapper.core.diagnosis.Sample;
import org.oko.packet.IpAddress;

/** How long each service took to answer and how far its clients were, step by step through a period. */
public record Services(List<Service> services, boolean cutShort) {
    /** Asks for the {@code count} busiest services. The filter has a period with both ends. */
    public record Request(Filter filter, int steps, int count) {
        public Period period() {
            return Objects.requireNonNull(filter.period());
        }

        /** Whole seconds, so that the steps of a period that starts on one do too. */
        public long stepMillis() {
            return 1000 * Math.max(1, Math.ceilDiv(period().toMillis() - period().fromMillis(), 1000L * steps));
        }
    }

    /** A wait for each answer, and a round trip for each interval of each flow. */
    public record Times(Histogram waits, Histogram rtts) {
        Times() {
            this(new Histogram(), new Histogram());
        }

        void add(Times other) {
            waits.add(other.waits);
            rtts.add(other.rtts);
        }
    }

    /** The steps that have any times, by their number. */
    public record Service(IpAddress address, int port, SortedMap<Integer, Times> steps) {
        public Times total() {
            Times total = new Times();
            steps.values().forEach(total::add);
            return total;
        }

        public String name() {
            return address.withPort(port);
        }
    }

    /** Takes flows one stretch at a time. */
    public static final class Builder {
        private static final int MAX_STEPS_IN_ALL = 200_000;
        /** A short request's round trip is that of its answer, and must not count twice. */
        private static final long FEWEST_UPLOADED_BYTES = 4096;

        private final Request request;
        private final Map<String, Service> services = new HashMap<>();
        private int steps;

        public Builder(Request request) {
            this.request = request;
        }

        /** Returns whether there is room for more. */
        public boolean add(Detail chunk) {
            Ends ends = chunk.summary().ends();
            Service service = null;
            for (Sample sample : chunk.samplesIn(request.period())) {
                // An interval without a round trip of its own, such as a short connection's only one, has the path's.
                long rtt = sample.bytes() < (ends.senderIsServer() ? 1 : FEWEST_UPLOADED_BYTES) ? 0
                    : sample.rtt() > 0 ? sample.rtt() : chunk.summary().figures().rtt();
                if (rtt > 0 || !sample.waits().isEmpty()) {
                    service = service == null ? service(ends.server(), ends.servicePort()) : service;
                    Times times = step(service, Math.clamp(
                        (sample.endMillis() - request.period().fromMillis()) / request.stepMillis(), 0,
                        request.steps - 1));
                    sample.waits().forEach(wait -> times.waits.add(wait.micros(), wait.answers()));
                    if (rtt > 0) {
                        times.rtts.add(rtt, 1);
                    }
                }
            }
            return steps < MAX_STEPS_IN_ALL;
        }

        private Service service(IpAddress address, int port) {
            return services.computeIfAbsent(address.withPort(port),
                name -> new Service(address, port, new TreeMap<>()));
        }

        private Times step(Service service, int number) {
            return service.steps.computeIfAbsent(number, absent -> {
                steps++;
                return new Times();
            });
        }

        public Services build(boolean cutShort) {
            Map<String, Long> weights = new HashMap<>();
            services.forEach((name, service) -> weights.put(name, service.steps.values().stream()
                .mapToLong(times -> times.waits.size() + times.rtts.size()).sum()));
            return new Services(weights.keySet().stream()
                .sorted(Comparator.comparingLong((String name) -> -weights.get(name)).thenComparing(name -> name))
                .limit(request.count).map(services::get).toList(), cutShort || services.size() > request.count);
        }
    }

    public Services {
        services = List.copyOf(services);
    }

    public static Services merge(List<Services> nodes, Request request) {
        Builder all = new Builder(request);
        nodes.forEach(node -> node.services.forEach(one -> one.steps.forEach(
            (number, times) -> all.step(all.service(one.address, one.port), number).add(times))));
        return all.build(nodes.stream().anyMatch(Services::cutShort));
    }
}
