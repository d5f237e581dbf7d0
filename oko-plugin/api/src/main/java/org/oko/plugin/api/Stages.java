package org.oko.plugin.api;

import java.util.List;
import java.util.Optional;
import org.oko.pipeline.StageDefinition;
import org.oko.pipeline.StageId;
import org.opendaylight.yangtools.concepts.Registration;

/** The stages of the pipeline, and what each does on a switch now. An OSGi service. */
public interface Stages {
    /**
     * Adds a stage to every switch's pipeline, or gives a built-in one its budget. Closing the registration leaves the
     * stage on the switches as it is. A stage that must fail closed while its app does not run needs a
     * {@link StageSource}, whose definition then takes the place of this one.
     *
     * @throws IllegalArgumentException if the name is registered already
     */
    Registration register(StageDefinition stage);

    /** The stages that this switch is to have, in order. It need not be connected. */
    List<StageDefinition> definitions(SwitchId id);

    /**
     * What each of those stages does on the switch, in order, as far as this node knows.
     * {@link OkoService#watchStatus} reports the switch whenever this changes.
     */
    List<StageReport> status(SwitchId id);

    /** One stage of {@link #status(SwitchId)}, or empty if the switch is to have none of that name. */
    Optional<StageReport> status(SwitchId id, StageId stage);
}
