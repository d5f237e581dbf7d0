package org.oko.plugin.api;

import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.opendaylight.yangtools.concepts.Registration;

/** The switches that this cluster node owns. An OSGi service. */
public interface OkoService {
    /**
     * Reports every Oko switch that is attached now, and each later change. Closing the registration leaves the
     * listener's rules in force.
     */
    Registration watch(SwitchListener listener);

    /** The switch, if it is an Oko switch that this node owns now. */
    Optional<OkoSwitch> find(SwitchId id);

    /** The Oko switches that this node owns now, in order of their ids. */
    List<OkoSwitch> switches();

    /** Every switch that this node owns, plain ones and those on the wrong port too, in order of their ids. */
    List<SwitchStatus> statuses();

    /**
     * Reports the status of every switch now, and again whenever one changes. The last report of a switch that this
     * node loses has the state {@link SwitchStatus.State#GONE}.
     */
    Registration watchStatus(Consumer<SwitchStatus> listener);

    /**
     * Gives the operator's pipeline settings for each switch. Only the plugin's admin module calls this. No switch
     * is changed before the first call, so that a restart never undoes a bypass or moves a table.
     */
    void configure(Function<SwitchId, PipelineSettings> settings);
}
