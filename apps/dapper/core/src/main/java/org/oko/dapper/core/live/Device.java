package org.oko.dapper.core.live;

import java.util.concurrent.CompletableFuture;
import org.oko.pipeline.Capabilities;
import org.oko.pipeline.MapAccess;
import org.oko.pipeline.StageSpec;

/** What Dapper needs of a switch. */
public interface Device {
    String id();

    Capabilities capabilities();

    /** Says what Dapper's stage must hold. */
    CompletableFuture<?> declare(StageSpec stage);

    /** A map of Dapper's program. */
    MapAccess map(String name);
}
