package org.oko.vswitch.kernel;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.oko.pipeline.EarlyFragments;

/** The agent's side of {@code hold.h}, on the {@link Reporter}'s thread. */
final class Holding {
    private final Injector injector;
    private final AtomicLong givenUp = new AtomicLong();
    private final EarlyFragments fragments = new EarlyFragments(System::nanoTime, held -> givenUp.incrementAndGet());
    private Set<EarlyFragments.Datagram> recent = new HashSet<>();
    private Set<EarlyFragments.Datagram> earlier = Set.of();

    Holding(Injector injector) {
        this.injector = injector;
    }

    void offer(int inPort, byte[] frame, int length) {
        EarlyFragments.Place.of(frame, 0, length).ifPresent(place -> {
            if (place.first()) {
                recent.add(place.datagram());
            }
            resubmit(fragments.offer(place, inPort, frame, 0, length, 0));
        });
    }

    /** On another CPU a fragment can miss its first and yet be reported after it. So each first releases twice. */
    void tick() {
        earlier.forEach(datagram -> resubmit(fragments.release(datagram)));
        earlier = recent;
        recent = new HashSet<>();
        fragments.expire();
    }

    long givenUp() {
        return givenUp.get();
    }

    private void resubmit(List<EarlyFragments.Held> released) {
        released.forEach(held -> injector.resubmit(held.inPort(), held.frame()));
    }
}
