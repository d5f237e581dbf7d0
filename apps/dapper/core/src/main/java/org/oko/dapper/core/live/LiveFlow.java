package org.oko.dapper.core.live;

import java.util.ArrayList;
import java.util.List;
import org.oko.dapper.core.diagnosis.Detail;
import org.oko.dapper.core.diagnosis.Flow;
import org.oko.dapper.core.diagnosis.Sample;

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

    LiveFlow(Flow flow) {
        this.flow = flow;
    }

    Detail detail() {
        return new Detail(flow.summary(), pending);
    }
}
