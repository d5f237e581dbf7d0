package org.oko.sets.model;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Optional;
import org.oko.app.Names;

/** The container {@code sets}. */
public record SetsConfig(@JsonProperty("set") List<SetConfig> sets) {
    public static final SetsConfig EMPTY = new SetsConfig(List.of());
    public static final int MAX_SETS = 256;

    public SetsConfig {
        if (sets.size() > MAX_SETS) {
            throw new IllegalArgumentException("there may be at most " + MAX_SETS + " sets, not " + sets.size());
        }
        sets = Names.sorted(sets, SetConfig::name);
    }

    public Optional<SetConfig> find(String name) {
        return sets.stream().filter(set -> set.name().equals(name)).findAny();
    }

    public SetConfig require(String name) {
        return find(name).orElseThrow(() -> new NoSuchElementException("there is no set '" + name + "'"));
    }

    public Optional<Feed> feed(String name) {
        return find(name).map(SetConfig::feed);
    }
}
