package org.oko.sets.model;

import java.util.List;

/** What an upload or a fetch did, in prefixes. */
public record Change(int prefixes, int added, int removed, List<String> warning) {
}
