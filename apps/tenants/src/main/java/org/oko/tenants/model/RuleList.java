package org.oko.tenants.model;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.oko.app.Json;

/** A tenant's rules in their order, as the bulk store holds them. */
public record RuleList(@JsonProperty("rule") List<TenantRule> rules) {
    public static final RuleList EMPTY = new RuleList(List.of());

    public RuleList {
        rules = List.copyOf(rules);
        Set<String> names = new HashSet<>();
        rules.stream().filter(rule -> !names.add(rule.name())).findFirst().ifPresent(rule -> {
            throw new IllegalArgumentException("two rules are named '" + rule.name() + "'");
        });
    }

    public static RuleList of(Holding holding, Function<String, byte[]> contents) {
        String id = holding.rules().content();
        return id == null ? EMPTY : Json.YANG.read(contents.apply(id), RuleList.class);
    }

    public long size() {
        return rules.stream().mapToLong(TenantRule::size).sum();
    }
}
