package org.oko.plugin.northbound.rules;

import java.util.List;
import org.oko.bpf.BpfObject;
import org.oko.plugin.northbound.model.Config;
import org.oko.plugin.northbound.model.Deployment;
import org.oko.plugin.northbound.model.Json;
import org.oko.plugin.northbound.model.StoredProgram;

/** A deployment together with the very program that it names. */
public record Release(Deployment deployment, StoredProgram program, String digest) {
    public static Release of(Deployment deployment, Config config) {
        StoredProgram program = config.programOf(deployment);
        return new Release(deployment, program, Json.digest(List.of(deployment,
            program.targets().stream().map(target -> BpfObject.hash(program.elf(target))).toList())));
    }

    public String name() {
        return deployment.name();
    }

    /** Equal digests mean equal content, which saves comparing every rule and object for every switch. */
    @Override
    public boolean equals(Object other) {
        return other instanceof Release that && digest.equals(that.digest);
    }

    @Override
    public int hashCode() {
        return digest.hashCode();
    }
}
