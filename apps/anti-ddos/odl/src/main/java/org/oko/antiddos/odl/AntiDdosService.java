package org.oko.antiddos.odl;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.antiddos.core.model.Attack;
import org.oko.antiddos.core.model.AttackQuery;
import org.oko.antiddos.core.model.Kind;
import org.oko.antiddos.core.model.MitigationReport;
import org.oko.antiddos.core.model.Status;

/** What RESTCONF and the console can do, for the whole cluster. An OSGi service. */
public interface AntiDdosService {
    CompletableFuture<Status> status();

    /** Newest first. */
    CompletableFuture<List<Attack>> attacks(AttackQuery query);

    /** A pcap file of an attack's samples. */
    CompletableFuture<byte[]> capture(String attack);

    /** These three complete once the change is stored. */
    CompletableFuture<MitigationReport> add(String service, Kind kind, @Nullable String signature, long rateLimit,
        Duration duration);

    CompletableFuture<Void> approve(String id);

    CompletableFuture<Void> withdraw(String id);
}
