package org.oko.tenants.api;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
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

    Holding put(List<MapEntry> entries) {
        return store(kept -> kept.with(map, entries));
    }

    Holding remove(List<byte[]> gone) {
        return store(kept -> kept.without(map, gone));
    }

    private Holding store(UnaryOperator<KeptEntries> edit) {
        if (request.switchId() != null) {
            throw new IllegalArgumentException("a kept entry is the same on all switches, so leave 'switch' out");
        }
        return holdings.change(request.tenant(), tenant ->
            Holdings.Change.of(Optional.of(program), program, edit.apply(before), List.of()));
    }
}
