package org.oko.systemtests;

/** How much the tests do. */
public final class Form {
    /** Under {@code oko test --long}. */
    public static final boolean LONG = Boolean.getBoolean("oko.long");

    private Form() {
    }
}
