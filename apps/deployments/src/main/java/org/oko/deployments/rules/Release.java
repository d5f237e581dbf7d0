package org.oko.deployments.rules;

import java.util.List;
import org.oko.app.Json;
import org.oko.app.stage.SetContents;
import org.oko.bpf.BpfObject;
import org.oko.deployments.model.Config;
import org.oko.deployments.model.Deployment;
import org.oko.deployments.model.StoredProgram;

/**
 * A deployment together with the very program and sets that it names.
 *
 * @param digest of the config alone, since the nodes of a cluster load a changed set each at its own moment
 */
public record Release(Deployment deployment, StoredProgram program, String digest, SetContents sets) {
    public static Release of(Deployment deployment, Config config) {
        StoredProgram program = config.programOf(deployment);
        List<String> objects = program.targets().stream().map(target -> BpfObject.hash(program.elf(target))).toList();
        return new Release(deployment, program, digestOf(List.of(deployment, objects)), SetContents.NONE);
    }

    public Release with(SetContents contents) {
        return new Release(deployment, program, digest, contents);
    }

    /** A short hash that is the same for equal content, on every node and in every release. */
    static String digestOf(Object value) {
        return BpfObject.hash(Json.YANG.bytes(value)).substring(0, 16);
    }

    public String name() {
        return deployment.name();
    }

    /** Equal digests mean equal content, which saves comparing every rule and object for every switch. */
    @Override
    public boolean equals(Object other) {
        return other instanceof Release that && digest.equals(that.digest) && sets.equals(that.sets);
    }

    @Override
    public int hashCode() {
        return digest.hashCode();
    }
}
