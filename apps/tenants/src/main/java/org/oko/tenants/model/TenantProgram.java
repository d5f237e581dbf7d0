package org.oko.tenants.model;

import java.util.Objects;
import java.util.Optional;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.bpf.Target;

/** A program that a tenant has loaded. The objects and its {@link KeptEntries} are ids in the bulk store. */
public record TenantProgram(String name, Direction direction, Verdict onMatch, String object,
        @Nullable String upstreamObject, long instructions, long mapBytes, @Nullable String kept) {
    /** What becomes of a packet that matches. */
    public enum Verdict { DROP, PASS }

    /** What is null stays as it is. */
    public TenantProgram attached(@Nullable Direction to, @Nullable Verdict verdict) {
        return new TenantProgram(name, Objects.requireNonNullElse(to, direction),
            Objects.requireNonNullElse(verdict, onMatch), object, upstreamObject, instructions, mapBytes, kept);
    }

    public TenantProgram keeping(@Nullable String entries) {
        return new TenantProgram(name, direction, onMatch, object, upstreamObject, instructions, mapBytes, entries);
    }

    public Optional<String> objectFor(Target target) {
        return Optional.ofNullable(target == Target.UPSTREAM ? upstreamObject : object);
    }
}
