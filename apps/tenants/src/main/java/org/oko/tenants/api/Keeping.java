package org.oko.tenants.api;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.oko.bpf.MapDef;
import org.oko.pipeline.MapEntry;
import org.oko.tenants.model.Holding;
import org.oko.tenants.model.KeptEntries;
import org.oko.tenants.model.TenantProgram;

/** The kept entries of one map, as one request has read them. */
final class Keeping {
    private final Holdings holdings;
    private final MapApi.Request request;
    private final TenantProgram program;
    private final MapDef map;
    private final KeptEntries before;
    private final Set<ByteBuffer> keys;

    Keeping(Holdings holdings, MapApi.Request request, TenantProgram program, MapDef map) {
        this.holdings = holdings;
        this.request = request;
        this.program = program;
        this.map = map;
        before = KeptEntries.of(program, holdings::content);
        keys = before.keysIn(map);
    }

    boolean has(byte[] key) {
        return keys.contains(ByteBuffer.wrap(key));
    }

    /** Checks the change, and returns what stores it. */
    Supplier<Holding> putting(List<MapEntry> entries) {
        return storing(before.with(map, entries));
    }

    Holding remove(List<byte[]> gone) {
        return storing(before.without(map, gone)).get();
    }

    private Supplier<Holding> storing(KeptEntries next) {
        if (request.switchId() != null) {
            throw new IllegalArgumentException("a kept entry is the same on all switches, so leave 'switch' out");
        }
        return () -> holdings.change(request.tenant(), tenant ->
            Holdings.Change.of(Optional.of(program), program, next, List.of()));
    }
}
