package org.oko.bpf;

import java.util.List;

/** A program that a verifier refused. */
public final class RefusedException extends BpfException {
    private static final long serialVersionUID = 1L;

    private final Finding finding;

    public RefusedException(Finding finding) {
        super(finding.text());
        this.finding = finding;
    }

    public Finding finding() {
        return finding;
    }

    public Verdict verdict() {
        return new Verdict(finding, List.of());
    }
}
