package org.oko.vswitch.datapath;

import java.util.Map;

/** The interfaces that a datapath is to use, which can change while it runs. Any thread may call it. */
public interface PortSet {
    /** Takes the interface of this name, or each that matches this pattern, now and whenever it appears. */
    void add(String selector) throws DatapathException;

    /** Undoes an {@link #add}, or one of the start's selectors, or leaves out one interface that a pattern matches. */
    void remove(String selector) throws DatapathException;

    /** Why interfaces that were asked for do not forward, by their names. */
    Map<String, String> problems();
}
