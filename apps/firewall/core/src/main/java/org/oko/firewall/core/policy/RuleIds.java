package org.oko.firewall.core.policy;

import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import java.util.zip.CRC32;

/**
 * The numbers by which a switch names rules in its connections and records. They follow from the names, so they hold
 * over changes of the policy, restarts and takeovers. None is 0.
 */
public final class RuleIds {
    private final Map<String, Integer> ids = new HashMap<>();
    private final Map<Integer, String> names = new HashMap<>();

    public RuleIds(Policy policy) {
        Stream.concat(Stream.of(Policy.DEFAULT_RULE), policy.aces().stream().map(Ace::name).sorted()).forEach(name -> {
            CRC32 sum = new CRC32();
            sum.update(name.getBytes(StandardCharsets.UTF_8));
            int id = (int) sum.getValue();
            while (id == 0 || names.putIfAbsent(id, name) != null) {
                id++;
            }
            ids.put(name, id);
        });
    }

    public int of(String rule) {
        return ids.get(rule);
    }

    /** Empty for a rule that the policy has no more. */
    public Optional<String> name(int id) {
        return Optional.ofNullable(names.get(id));
    }
}
