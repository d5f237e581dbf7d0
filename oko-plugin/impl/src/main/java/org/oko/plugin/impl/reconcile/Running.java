package org.oko.plugin.impl.reconcile;

/** An instance and its program id on one switch. */
public record Running(int id, Instance instance) {
    public MapRef map(int map) {
        return new MapRef(id, map, instance.maps().get(map));
    }
}
