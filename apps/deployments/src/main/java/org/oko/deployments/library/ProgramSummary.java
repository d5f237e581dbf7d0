package org.oko.deployments.library;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.bpf.BpfObject;
import org.oko.deployments.model.Config;
import org.oko.deployments.model.Deployment;
import org.oko.deployments.model.Parameter;
import org.oko.deployments.model.StoredProgram;
import org.oko.plugin.admin.maps.MapDescription;

/** A stored version without its source and bytes. Its parameters show their defaults. */
public record ProgramSummary(String name, long version, @Nullable String owner, @Nullable String description,
        String kind, @JsonProperty("define") List<Parameter> defines,
        @JsonProperty("parameter") List<Parameter> parameters, @JsonProperty("object") List<Build> builds,
        @JsonProperty("map") List<MapDescription> maps, @JsonProperty("deployment") List<String> deployments) {

    /** The object for one target, or why there is none. */
    public record Build(String target, @Nullable Integer size, @Nullable String sha256, @Nullable String refusal) {
    }

    static ProgramSummary of(StoredProgram program, Config config) {
        BpfObject object = BpfObject.parse(program.elf(program.targets().getFirst()));
        return new ProgramSummary(program.name(), program.version(), program.owner(), program.description(),
            kind(program), program.defines(),
            object.constants().entrySet().stream()
                .map(constant -> new Parameter(constant.getKey(), constant.getValue().toString())).toList(),
            program.builds().stream().map(ProgramSummary::summary).toList(), MapDescription.of(object),
            config.deploymentsAndCandidates().stream().filter(deployment -> deployment.uses(program))
                .map(Deployment::name).distinct().toList());
    }

    private static String kind(StoredProgram program) {
        if (program.source() != null) {
            return "c";
        }
        return program.signatures().isEmpty() ? "elf" : "p0f";
    }

    private static Build summary(StoredProgram.Build build) {
        byte[] elf = build.elf();
        return elf == null ? new Build(build.target(), null, null, build.refusal())
            : new Build(build.target(), elf.length, BpfObject.hash(elf), null);
    }
}
