package org.oko.plugin.admin.maps;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Semaphore;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.app.Futures;
import org.oko.app.Json;
import org.oko.app.Names;
import org.oko.bpf.MapDef;
import org.oko.pipeline.MapAccess;
import org.oko.pipeline.MapEntry;
import org.oko.pipeline.StageId;
import org.oko.plugin.api.Audit;
import org.oko.plugin.api.OkoService;
import org.oko.plugin.api.OkoSwitch;
import org.oko.plugin.api.SwitchId;
import org.oko.plugin.host.App;
import org.oko.plugin.host.ClusterQuery;

/** Reads and writes maps as text. Each request goes to the node that owns the switch. */
public final class Maps {
    private static final int DEFAULT_PAGE = 100;
    private static final int MAX_PAGE_FIELDS = 100_000;
    private static final int MAX_PAGE_BYTES = 2 << 20;
    private static final long MAX_SNAPSHOT_BYTES = 64 << 20;
    private static final int DUMPS_AT_ONCE = 2;
    private static final Duration CURSOR_LIFE = Duration.ofMinutes(1);
    private static final Pattern CURSOR = Pattern.compile("([0-9a-f-]{36})\\.(\\d{1,9})");

    /** The output of {@code list-map-entries}. */
    public record Page(int total, @Nullable String nextCursor, @JsonProperty("entry") List<MapText.Shown> entries) {
    }

    /** The output of {@code get-map-entries}. */
    public record Found(@JsonProperty("entry") List<MapText.Shown> entries, List<String> missing) {
    }

    private record Opened(MapAccess access, MapText text) {
    }

    private final OkoService service;
    private final Instances instances;
    private final ClusterQuery<MapRequest, Page> lists;
    private final ClusterQuery<MapRequest, Found> gets;
    private final ClusterQuery<MapRequest, Integer> updates;
    private final ClusterQuery<MapRequest, Integer> deletes;
    private final Audit audit;
    private final Semaphore dumping = new Semaphore(DUMPS_AT_ONCE, true);
    private final Cursors<Snapshot> snapshots = new Cursors<>(2 * MAX_SNAPSHOT_BYTES, CURSOR_LIFE);

    public Maps(App app, Instances instances) {
        this.service = app.oko();
        this.instances = instances;
        this.audit = app.audit();
        lists = app.query("oko:map-list", Json.YANG, MapRequest.class, Page.class, this::listHere);
        gets = app.query("oko:map-get", Json.YANG, MapRequest.class, Found.class, this::getHere);
        updates = app.query("oko:map-update", Json.YANG, MapRequest.class, Integer.class, this::updateHere);
        deletes = app.query("oko:map-delete", Json.YANG, MapRequest.class, Integer.class, this::deleteHere);
        app.rpc("list-map-entries", MapRequest.class, this::list);
        app.rpc("get-map-entries", MapRequest.class, this::get);
        app.action("update-map-entries", MapRequest.class, this::update);
        app.action("delete-map-entries", MapRequest.class, this::delete);
        app.thread().every(CURSOR_LIFE, snapshots::tidy);
    }

    public Page list(MapRequest request) {
        return ask(lists, request);
    }

    public Found get(MapRequest request) {
        return ask(gets, request);
    }

    public void update(MapRequest request) {
        update(request, audit);
    }

    public void update(MapRequest request, Audit log) {
        log.record("wrote " + ask(updates, request) + " entries to " + request.place());
    }

    public void delete(MapRequest request) {
        delete(request, audit);
    }

    public void delete(MapRequest request, Audit log) {
        log.record("deleted " + ask(deletes, request) + " keys from " + request.place());
    }

    private static <A> A ask(ClusterQuery<MapRequest, A> query, MapRequest request) {
        return query.askOwner(SwitchId.parse(request.switchId()), request);
    }

    private Page listHere(MapRequest request) {
        String cursor = request.cursor();
        if (cursor == null) {
            return page(request, UUID.randomUUID().toString(), dump(request), 0);
        }
        Matcher parts = CURSOR.matcher(cursor.strip());
        if (!parts.matches()) {
            throw new IllegalArgumentException("'" + cursor + "' is not a cursor: give the next-cursor of a page");
        }
        Snapshot snapshot = snapshots.find(parts.group(1)).orElse(null);
        if (snapshot == null || !snapshot.place().equals(request.place())) {
            throw new NoSuchElementException("the cursor has expired or is for another map: start again without it");
        }
        return page(request, parts.group(1), snapshot, Math.min(Integer.parseInt(parts.group(2)), snapshot.size()));
    }

    private Page page(MapRequest request, String id, Snapshot snapshot, int from) {
        int most = Math.min(MAX_PAGE_FIELDS / Math.max(1, snapshot.fieldsPerEntry()),
            MAX_PAGE_BYTES / snapshot.entrySize());
        int limit = Math.clamp(Objects.requireNonNullElse(request.limit(), DEFAULT_PAGE), 1, Math.max(1, most));
        int to = Math.min(snapshot.size(), from + limit);
        if (to < snapshot.size()) {
            snapshots.keep(id, request.resolvedStage().name(), snapshot, snapshot.bytes());
        }
        return new Page(snapshot.size(), to < snapshot.size() ? id + "." + to : null, snapshot.page(from, to));
    }

    private Snapshot dump(MapRequest request) {
        Opened map = open(request);
        Snapshot snapshot = new Snapshot(request.place(), map.text(), MAX_SNAPSHOT_BYTES);
        dumping.acquireUninterruptibly();
        try {
            Futures.await(map.access().dump(snapshot::add));
        } finally {
            dumping.release();
        }
        if (snapshot.overflowed()) {
            throw new IllegalArgumentException("the map holds more than the " + (MAX_SNAPSHOT_BYTES >> 20)
                + " MiB that can be listed: look up keys instead");
        }
        return snapshot;
    }

    private Found getHere(MapRequest request) {
        Opened map = open(request);
        List<byte[]> keys = keys(request, map);
        List<MapEntry> found = Futures.await(map.access().lookup(keys));
        Set<ByteBuffer> present = found.stream().map(entry -> ByteBuffer.wrap(entry.key())).collect(Collectors.toSet());
        return new Found(map.text().show(found), keys.stream().filter(key -> !present.contains(ByteBuffer.wrap(key)))
            .map(map.text().key()::toText).distinct().toList());
    }

    private int updateHere(MapRequest request) {
        if (request.entries().isEmpty()) {
            throw new IllegalArgumentException("'entry' is required");
        }
        Opened map = open(request);
        Futures.await(map.access().update(map.text().entries(request.entries())));
        return request.entries().size();
    }

    private int deleteHere(MapRequest request) {
        Opened map = open(request);
        Futures.await(map.access().delete(keys(request, map)));
        return request.keys().size();
    }

    private static List<byte[]> keys(MapRequest request, Opened map) {
        if (request.keys().isEmpty()) {
            throw new IllegalArgumentException("'key' is required");
        }
        return request.keys().stream().map(map.text()::parseKey).toList();
    }

    private Opened open(MapRequest request) {
        OkoSwitch device = service.find(SwitchId.parse(request.switchId()))
            .orElseThrow(() -> new NoSuchElementException(request.switchId() + " is not connected"));
        StageId stage = request.resolvedStage(device);
        MapDef map = instances.map(device, stage, request.resolvedInstance(), request.map());
        if (map.type().isSketch()) {
            throw new IllegalArgumentException("map '" + map.name() + "' is a " + Names.of(map.type())
                + " map, which keeps no keys: only its program can use it");
        }
        return new Opened(device.stage(stage).map(request.resolvedInstance(), request.map()),
            new MapText(map.key(), map.value()));
    }
}
