package org.oko.dapper.core.diagnosis;

import java.util.Locale;

/** The time that a figure is about. */
public enum Scope {
    NOW, PERIOD, LIFETIME;

    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
