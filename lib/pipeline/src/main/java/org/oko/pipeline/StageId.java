package org.oko.pipeline;

import java.util.Arrays;
import java.util.Optional;
import java.util.regex.Pattern;

/** The name of a stage, such as {@code firewall} or {@code tenant.blue}. It is stored on switches. */
public record StageId(String name) implements Comparable<StageId> {
    private static final Pattern NAME = Pattern.compile("[a-z0-9][a-z0-9._-]{0,62}");

    public StageId {
        if (!NAME.matcher(name).matches()) {
            throw new IllegalArgumentException("'" + name + "' is no name for a stage: use 1 to 63 small letters, "
                + "digits, '.', '_' and '-', starting with a letter or digit");
        }
    }

    /** The constant that stands for this stage, if it is one that every pipeline has. */
    public Optional<Stage> builtIn() {
        return Arrays.stream(Stage.values()).filter(stage -> stage.id().equals(this)).findAny();
    }

    @Override
    public int compareTo(StageId other) {
        return name.compareTo(other.name);
    }

    @Override
    public String toString() {
        return name;
    }
}
