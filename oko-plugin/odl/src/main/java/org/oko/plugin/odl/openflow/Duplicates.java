package org.oko.plugin.odl.openflow;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import org.eclipse.jdt.annotation.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps two switches with one datapath id from evicting each other for ever, as they do in openflowplugin 0.20.1, where
 * the later connection always wins. Here the earlier one stays for as long as it answers.
 */
public final class Duplicates {
    private static final Logger LOG = LoggerFactory.getLogger(Duplicates.class);

    private final Duration patience;
    private final BiConsumer<Long, String> onRefusal;
    /** A refused switch tries again every few seconds, and one line a minute says enough. */
    private final Cache<Long, Boolean> logged =
        CacheBuilder.newBuilder().expireAfterWrite(Duration.ofMinutes(1)).build();

    /** The connection that has the id. */
    public interface Incumbent {
        String address();

        boolean isAlive();

        CompletableFuture<Boolean> answersEcho();
    }

    /** The consumer hears the id and the address of each connection that is refused. */
    public Duplicates(Duration patience, BiConsumer<Long, String> onRefusal) {
        this.patience = patience;
        this.onRefusal = onRefusal;
    }

    /** A switch that has restarted finds its own dead connection here, and takes its place. */
    public CompletableFuture<Boolean> admits(long datapathId, String address, @Nullable Incumbent incumbent) {
        if (incumbent == null || !incumbent.isAlive()) {
            return CompletableFuture.completedFuture(true);
        }
        return incumbent.answersEcho().completeOnTimeout(false, patience.toNanos(), TimeUnit.NANOSECONDS)
            .thenApplyAsync(alive -> {
                if (alive) {
                    if (logged.asMap().putIfAbsent(datapathId, true) == null) {
                        LOG.warn("Refused the switch at {}: the one at {} has the datapath id {} already", address,
                            incumbent.address(), Long.toUnsignedString(datapathId));
                    }
                    onRefusal.accept(datapathId, address);
                }
                return !alive;
            }, task -> Thread.ofVirtual().name("oko-duplicates").start(task));
    }
}
