package org.oko.antiddos.odl;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.oko.antiddos.core.bgp.Route;
import org.oko.antiddos.core.bgp.SpeakerFolder;
import org.oko.antiddos.core.model.EscalationPolicy;
import org.oko.antiddos.core.model.Status;
import org.oko.plugin.host.App;

/** Renews the lease of this node's BGP speaker, if it has one, and reads its report. */
final class SpeakerLink {
    private final App app;
    private final SpeakerFolder folder;
    private volatile Duration grace = Duration.ZERO;

    SpeakerLink(App app) {
        this.app = app;
        folder = SpeakerFolder.in(app.folder().resolve("../..").normalize());
    }

    void configure(EscalationPolicy policy) {
        grace = policy.grace();
    }

    /** While the routes are not known, as after a restart, the old lease runs on. */
    Optional<Status.Speaker> exchange(Supplier<Optional<List<Route>>> routes) {
        if (!folder.exists()) {
            return Optional.empty();
        }
        SpeakerFolder.Report report = folder.report();
        String error = report.error();
        try {
            Optional<List<Route>> known = routes.get();
            if (known.isPresent()) {
                folder.write(new SpeakerFolder.Lease(known.get(), grace.toSeconds()));
            }
        } catch (IOException e) {
            error = "the speaker cannot be given its routes: " + e.getMessage();
        }
        return Optional.of(new Status.Speaker(app.members().self(), report.peers(), report.announced(), error));
    }
}
