package org.oko.antiddos.core.engine;

import org.oko.antiddos.core.model.Event;
import org.oko.antiddos.core.model.Mitigation;

/** Hears from the engine, on its thread, and must not block. */
public interface Observer {
    void announce(Event event);

    /** Stores a new or changed mitigation where {@link Engine#restore} will get it, on every member. */
    void save(Mitigation mitigation);

    void erase(Mitigation mitigation);
}
