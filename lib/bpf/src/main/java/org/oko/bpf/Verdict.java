package org.oko.bpf;

import java.util.List;
import org.eclipse.jdt.annotation.Nullable;

/** What a verifier thinks of a program. */
public record Verdict(@Nullable Finding refusal, List<Finding> warnings) {
    public Verdict {
        warnings = List.copyOf(warnings);
    }

    public boolean accepted() {
        return refusal == null;
    }

    public Verdict orThrow() {
        if (refusal != null) {
            throw new RefusedException(refusal);
        }
        return this;
    }

    /** The verdict, then a line for each warning. */
    public String text() {
        StringBuilder text = new StringBuilder(refusal == null ? "accepted" : "refused: " + refusal.text());
        warnings.forEach(warning -> text.append("\nwarning: ").append(warning.text()));
        return text.toString();
    }
}
