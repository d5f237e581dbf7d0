package org.oko.bpf;

import java.io.Serializable;
import org.eclipse.jdt.annotation.Nullable;

/**
 * A refusal or a warning.
 *
 * @param instruction the index of the instruction, or -1 when the finding is about the whole object
 * @param code that instruction, disassembled
 */
public record Finding(int instruction, String code, @Nullable SourceLine source, String problem, String cure)
        implements Serializable {
    public static Finding of(String problem, String cure) {
        return new Finding(-1, "", null, problem, cure);
    }

    public static Finding at(Contents object, int instruction, String problem, String cure) {
        if (instruction < 0 || instruction >= object.code().size()) {
            return of(problem, cure);
        }
        return new Finding(instruction, InsnText.instruction(object, instruction),
            object.sourceOf(instruction).orElse(null), problem, cure);
    }

    /** Everything on one line. */
    public String text() {
        StringBuilder text = new StringBuilder();
        if (source != null) {
            text.append(source.file()).append(':').append(source.line()).append(": ");
        }
        if (instruction >= 0) {
            text.append("instruction ").append(instruction).append(code.isEmpty() ? "" : " (" + code + ")");
            text.append(": ");
        }
        text.append(problem);
        if (source != null && !source.text().isBlank()) {
            text.append(", in `").append(source.text().strip()).append('`');
        }
        return cure.isEmpty() ? text.toString() : text.append(". Cure: ").append(cure).toString();
    }
}
