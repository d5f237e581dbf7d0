package org.oko.plugin.odl.mdsal;

import java.util.Map;
import java.util.Optional;
import org.opendaylight.controller.cluster.datastore.DistributedDataStoreInterface;
import org.opendaylight.mdsal.dom.api.DOMDataBroker;
import org.opendaylight.yangtools.concepts.Registration;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;

/** Finds out this controller's {@link JournalLimit}, and enforces it unless {@code org.oko.journal.cfg} says not to. */
@Component(service = JournalGuard.class, immediate = true, configurationPid = "org.oko.journal")
public final class JournalGuard {
    private final JournalLimit limit;
    private final Optional<Registration> cohort;

    @Activate
    public JournalGuard(@Reference DOMDataBroker broker,
            @Reference(target = "(type=distributed-config)") DistributedDataStoreInterface datastore,
            Map<String, Object> config) {
        limit = new JournalLimit(datastore.getActorUtils().getDatastoreContext().isUseLz4Compression());
        cohort = String.valueOf(config.get("guard")).strip().equalsIgnoreCase("false") ? Optional.empty()
            : Optional.of(limit.enforce(broker));
    }

    public JournalLimit limit() {
        return limit;
    }

    @Deactivate
    void close() {
        cohort.ifPresent(Registration::close);
    }
}
