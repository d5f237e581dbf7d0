package org.oko.vswitch.state;

import org.oko.vswitch.datapath.DatapathException;

/** Runs the datapath's slow work, during which the agent lets maps be pushed. */
public interface Compiling {
    /** A load or a commit. */
    interface Work {
        void run() throws DatapathException;
    }

    void run(Work work) throws DatapathException;
}
