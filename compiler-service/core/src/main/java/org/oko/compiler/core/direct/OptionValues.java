package org.oko.compiler.core.direct;

import java.util.EnumMap;
import java.util.Map;
import org.oko.bpf.Assembler;
import org.oko.bpf.Insn;

/** Where the program finds what the options walked so far have said. Immutable. */
final class OptionValues {
    /** The first three come from the last option of their kind; the others are non-zero if any option caused them. */
    enum Fact { MSS, SCALE, TIMESTAMP, EXCESSIVE_SCALE, ZERO_TIMESTAMP, TIMESTAMP_ECHO, DATA_AFTER_EOL, BAD }

    static final OptionValues NONE = new OptionValues(new EnumMap<>(Fact.class));

    private final Map<Fact, Value> values;

    private OptionValues(Map<Fact, Value> values) {
        this.values = values;
    }

    Value get(Fact fact) {
        return values.getOrDefault(fact, Value.ZERO);
    }

    OptionValues with(Fact fact, Value value) {
        Map<Fact, Value> changed = new EnumMap<>(values);
        changed.put(fact, value);
        return new OptionValues(changed);
    }

    OptionValues or(Fact fact, Value value) {
        return with(fact, get(fact).or(value));
    }

    /** Copies the values to the stack, before the pointer that they depend on moves. */
    OptionValues save(Assembler code) {
        Map<Fact, Value> saved = new EnumMap<>(Fact.class);
        values.forEach((fact, value) -> {
            int slot = Registers.OPTION_SLOTS - 8 * fact.ordinal();
            saved.put(fact, new Value.Load(8, Registers.STACK, slot));
            if (!value.equals(saved.get(fact))) {
                value.emit(code, Insn.R0);
                code.store(8, Registers.STACK, slot, Insn.R0);
            }
        });
        return new OptionValues(saved);
    }
}
