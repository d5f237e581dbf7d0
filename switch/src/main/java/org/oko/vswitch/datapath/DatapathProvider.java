package org.oko.vswitch.datapath;

import java.nio.file.Path;
import java.util.List;
import org.eclipse.jdt.annotation.Nullable;

/** Puts one kind of datapath on Linux interfaces. Providers are found with {@link java.util.ServiceLoader}. */
public interface DatapathProvider {
    /**
     * Where and how to run.
     *
     * @param interfaces names, which are the ports from 1, and patterns such as {@code tap*}
     * @param state the agent's directory; without one nothing is to outlive the process
     * @param xdp whether a kernel datapath attaches at XDP instead of TC
     * @param mapMemory the bytes that a kernel datapath's maps may take, or 0 for its default
     */
    record Config(List<String> interfaces, Normal normal, @Nullable Path state, boolean xdp, long mapMemory) {
        public Config(List<String> interfaces, Normal normal, @Nullable Path state, boolean xdp) {
            this(interfaces, normal, state, xdp, 0);
        }
    }

    Datapath.Kind kind();

    /** Names everything that the kernel or an interface lacks, and changes nothing. Empty if all is well. */
    List<String> preflight(Config config);

    Datapath open(Config config) throws DatapathException;

    /** Takes away what an agent that no longer runs has left behind for this directory. */
    void detach(Path state) throws DatapathException;
}
