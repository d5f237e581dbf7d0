package org.oko.dapper.core.live;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.oko.dapper.core.diagnosis.Detail;
import org.oko.dapper.core.diagnosis.Flow;
import org.oko.dapper.core.diagnosis.Route;
import org.oko.dapper.core.diagnosis.Sample;
import org.oko.dapper.core.diagnosis.Summary;

/** A row of the live table. */
final class LiveFlow {
    final Flow flow;
    /** The samples that are not yet in the history. */
    final List<Sample> pending = new ArrayList<>(0);
    int slot;
    long heardMillis;
    long archiveMillis;
    /** The switch has been asked for the last interval, and there was no more. */
    boolean settled;
    /** The rows of all switches that see this flow, if there are several. They share the list. */
    List<LiveFlow> views = List.of();
    boolean secondary;
    /** The flow is older than this process. */
    boolean resumed;

    LiveFlow(Flow flow) {
        this.flow = flow;
    }

    Summary summary() {
        Summary own = flow.summary();
        return views.isEmpty() ? own : own.withRoute(
            new Route(views.stream().map(view -> view.flow.sighting()).toList(), own.route().acksAt(), secondary));
    }

    /** With the silence that the flow is in. */
    Detail detail() {
        return new Detail(summary(), Stream.concat(pending.stream(), flow.silence().stream()).toList());
    }
}
