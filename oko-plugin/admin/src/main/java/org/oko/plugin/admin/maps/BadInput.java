package org.oko.plugin.admin.maps;

import java.util.function.Supplier;
import org.oko.bpf.BpfException;

/** Makes failures that are the user's doing into {@link IllegalArgumentException}s, which RESTCONF answers with 400. */
public final class BadInput {
    private BadInput() {
    }

    public static <T> T refusing(Supplier<T> work) {
        try {
            return work.get();
        } catch (BpfException e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        }
    }

    /** As {@link #refusing}, and a refusal starts with where it happened. */
    public static <T> T in(Object place, Supplier<T> work) {
        try {
            return work.get();
        } catch (BpfException | IllegalArgumentException e) {
            throw new IllegalArgumentException(place + ": " + e.getMessage(), e);
        }
    }
}
