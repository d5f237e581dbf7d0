package org.oko.plugin.api;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.oko.pipeline.StageDefinition;
import org.opendaylight.yangtools.binding.DataObject;
import org.opendaylight.yangtools.binding.DataObjectIdentifier;

/**
 * Says which stages an app's config gives to which switch. The bundle names the class in its manifest, as
 * {@code Oko-Stages: org.example.MyStages}, and the plugin makes one with its public constructor and follows the config
 * itself. So a stage fails closed while the bundle is installed, even if it is stopped or has not started yet.
 */
public interface StageSource<C extends DataObject> {
    String HEADER = "Oko-Stages";

    DataObjectIdentifier<C> configPath();

    /**
     * Called with each config in turn, which is empty if there is none. It is as the datastore holds it, so a large
     * node may stand in the bulk store. The result must be quick to call.
     */
    Function<SwitchId, List<StageDefinition>> stages(Optional<C> config);
}
