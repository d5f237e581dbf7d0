package org.oko.plugin.odl.mdsal;

import com.google.common.io.CountingOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Optional;
import org.opendaylight.mdsal.dom.api.DOMDataBroker;
import org.opendaylight.mdsal.dom.api.DOMDataTreeCandidate;
import org.opendaylight.raft.spi.CompressionType;
import org.opendaylight.yangtools.concepts.Registration;
import org.opendaylight.yangtools.yang.data.api.YangInstanceIdentifier;
import org.opendaylight.yangtools.yang.data.codec.binfmt.DataTreeCandidateInputOutput;
import org.opendaylight.yangtools.yang.data.codec.binfmt.NormalizedNodeStreamVersion;
import org.opendaylight.yangtools.yang.data.tree.spi.DataTreeCandidates;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.ConfigurationPolicy;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;

/**
 * Refuses the change that would break the journal of OpenDaylight's controller 11.0.2. An entry over 256 KiB leaves the
 * journal's buffer with a stale limit, on which the next such entry can fail, and with it every later write. This
 * assumes LZ4 in the journal, so it runs only where {@code org.oko.journal.cfg} says so.
 */
@Component(service = { }, configurationPid = "org.oko.journal", configurationPolicy = ConfigurationPolicy.REQUIRE)
public final class JournalGuard {
    /** Leaves room for the entry's own framing. */
    private static final int MAX_KIB = 240;
    /** A system property, because the journal's buffer outlives this bundle. */
    private static final String SPENT = "org.oko.journal.large-change-made";

    private final Optional<Registration> cohort;

    @Activate
    public JournalGuard(@Reference DOMDataBroker broker, Map<String, Object> config) {
        cohort = String.valueOf(config.get("guard")).strip().equalsIgnoreCase("false") ? Optional.empty()
            : Optional.of(ConfigValidator.register(broker, YangInstanceIdentifier.of(), JournalGuard::check));
    }

    @Deactivate
    void close() {
        cohort.ifPresent(Registration::close);
    }

    private static void check(DOMDataTreeCandidate change) {
        // Nearly every change is small enough as it is, and needs no second compression beside the journal's.
        if (bytes(change, CompressionType.NONE) >> 10 < MAX_KIB) {
            return;
        }
        long kib = bytes(change, CompressionType.LZ4) >> 10;
        if (kib > MAX_KIB && System.setProperty(SPENT, "true") != null) {
            throw new IllegalArgumentException("This change takes " + kib + " KiB compressed. OpenDaylight's journal "
                + "bears only one over " + MAX_KIB + " KiB after each start: split it, or restart the controller");
        }
    }

    private static long bytes(DOMDataTreeCandidate change, CompressionType compression) {
        var counter = new CountingOutputStream(OutputStream.nullOutputStream());
        try (var compressed = new DataOutputStream(compression.encodeOutput(counter));
                var out = NormalizedNodeStreamVersion.current().newDataOutput(compressed)) {
            DataTreeCandidateInputOutput.writeDataTreeCandidate(out,
                DataTreeCandidates.newDataTreeCandidate(change.getRootPath().path(), change.getRootNode()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return counter.getCount();
    }
}
