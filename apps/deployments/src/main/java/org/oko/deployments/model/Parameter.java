package org.oko.deployments.model;

import static org.oko.plugin.api.Rpcs.required;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A named value: a macro of C source, or a constant of a compiled program. */
public record Parameter(String name, String value) {
    public Parameter {
        value = required(value, "value").strip();
    }

    public static Map<String, String> byName(List<Parameter> parameters) {
        Map<String, String> values = new TreeMap<>();
        parameters.forEach(parameter -> values.put(parameter.name(), parameter.value()));
        return values;
    }
}
