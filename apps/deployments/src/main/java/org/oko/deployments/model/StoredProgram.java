package org.oko.deployments.model;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.app.Names;
import org.oko.bpf.Target;

/** One version of a program in the library, with what it was made from and its object for each target. */
public record StoredProgram(String name, long version, @Nullable String owner, @Nullable String description,
        @Nullable String source, @JsonProperty("signature") List<String> signatures,
        @JsonProperty("define") List<Parameter> defines, @JsonProperty("object") List<Build> builds) {

    /** The object for one target, or why there is none. */
    public record Build(String target, byte @Nullable [] elf, @Nullable String refusal) {
        public static Build of(Target target, byte[] elf) {
            return new Build(Names.of(target), elf, null);
        }

        public static Build refused(Target target, String why) {
            return new Build(Names.of(target), null, why);
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Build that && target.equals(that.target) && Arrays.equals(elf, that.elf)
                && Objects.equals(refusal, that.refusal);
        }

        @Override
        public int hashCode() {
            return Objects.hash(target, Arrays.hashCode(elf), refusal);
        }
    }

    public StoredProgram {
        signatures = List.copyOf(signatures);
        defines = Names.sorted(defines, Parameter::name);
        builds = Names.sorted(builds, Build::target);
    }

    public StoredProgram withVersion(long number) {
        return new StoredProgram(name, number, owner, description, source, signatures, defines, builds);
    }

    public Optional<Build> build(Target target) {
        return builds.stream().filter(build -> build.target().equals(Names.of(target))).findFirst();
    }

    /** The targets that this version has an object for, the extended one first. */
    public List<Target> targets() {
        return Stream.of(Target.EXTENDED, Target.UPSTREAM)
            .filter(target -> build(target).map(Build::elf).isPresent()).toList();
    }

    /** The object for the target, or a refusal that says why there is none. */
    public byte[] elf(Target target) {
        return build(target).map(Build::elf).orElseThrow(() -> new IllegalArgumentException(this
            + " has no object for the " + Names.of(target) + " target"
            + build(target).map(Build::refusal).map(why -> ": " + why).orElse("")));
    }

    public long size() {
        return targets().stream().mapToLong(target -> elf(target).length).sum()
            + (source == null ? 0 : source.length());
    }

    @Override
    public String toString() {
        return "program '" + name + "' version " + version;
    }
}
