package org.oko.plugin.web.monitoring;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.oko.plugin.api.Event;
import org.oko.plugin.api.Events;
import org.oko.plugin.api.Members;
import org.oko.plugin.odl.mdsal.ConfigValidator;
import org.oko.plugin.odl.mdsal.JournalLimit;
import org.oko.plugin.odl.mdsal.JournalReserve;
import org.oko.plugin.odl.mdsal.JournalWriters;
import org.opendaylight.mdsal.dom.api.DOMDataBroker;
import org.opendaylight.mdsal.dom.api.DOMDataTreeCandidate;
import org.opendaylight.yangtools.concepts.Registration;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.Constants;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sees a controller through a full disk. Small changes, such as a bypass, go on out of a reserve, and large ones are
 * refused. If the journal breaks all the same, the controller restarts itself once there is room.
 */
@Component(service = DiskWatch.class, immediate = true)
public final class DiskWatch {
    private static final Logger LOG = LoggerFactory.getLogger(DiskWatch.class);
    private static final Event.Kind FULL = Event.Kind.alarm("disk-full", Event.Severity.CRITICAL);
    private static final int SMALL_BYTES = 16 << 10;

    private final ScheduledExecutorService timer =
        Executors.newSingleThreadScheduledExecutor(Thread.ofPlatform().name("oko-disk").daemon().factory());
    private final JournalWriters writers = new JournalWriters();
    private final JournalReserve reserve;
    private final Events events;
    private final Event alarm;
    private final Bundle framework;
    private final List<Registration> registrations;
    private boolean wasFull;

    @Activate
    public DiskWatch(@Reference DOMDataBroker broker, @Reference Events events, @Reference Members members,
            BundleContext context) throws IOException {
        Path journal = Files.createDirectories(Path.of("state"));
        FileStore disk = Files.getFileStore(journal);
        reserve = new JournalReserve(journal.resolve("oko-reserve"), disk::getUsableSpace);
        this.events = events;
        alarm = FULL.about("node", members.self());
        framework = context.getBundle(Constants.SYSTEM_BUNDLE_ID);
        registrations = List.of(events.declare(FULL), ConfigValidator.registerForAll(broker, this::admit));
        timer.scheduleWithFixedDelay(this::look, 0, 1, TimeUnit.SECONDS);
    }

    @Deactivate
    void close() {
        timer.shutdownNow();
        registrations.forEach(Registration::close);
        writers.close();
    }

    Health health() {
        if (writers.oneHasDied()) {
            return new Health("failed", "The config could not be written to disk, so no change is taken. The "
                + "controller restarts by itself once its disk has room. Switches go on enforcing");
        }
        return !reserve.diskIsFull() ? Health.READY : new Health("disk-full",
            "The controller's disk is full. Only small changes are taken, and history may be lost. Free some space");
    }

    private void admit(DOMDataTreeCandidate change) {
        try {
            if (writers.oneHasDied()) {
                throw new IllegalArgumentException(health().reason());
            }
            if (reserve.diskIsFull()
                    && (new JournalLimit(false).bytes(change, SMALL_BYTES) > SMALL_BYTES || !reserve.makeRoom())) {
                throw new IllegalArgumentException(
                    "The controller's disk is too full for this change, which was not made. Free some space");
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void look() {
        try {
            boolean full = reserve.diskIsFull();
            if (full) {
                events.raise(alarm.saying(health().reason()).with("free-bytes", reserve.usable()));
                if (!wasFull) {
                    // Only the cluster's leader is asked about a commit, and the others write it too.
                    reserve.makeRoom();
                }
            } else if (writers.oneHasDied()) {
                restart();
            } else {
                events.clear(alarm);
                reserve.refill();
            }
            wasFull = full;
        } catch (IOException | BundleException | RuntimeException e) {
            LOG.warn("Cannot look after the disk", e);
        }
    }

    /** As Karaf's {@code system:shutdown --reboot} does, within this process. */
    private void restart() throws BundleException {
        LOG.error("Restarting, because the config journal could not be written");
        timer.shutdown();
        System.setProperty("karaf.restart", "true");
        framework.stop();
    }
}
