package org.oko.firewall.core.stage;

import org.oko.pipeline.Capabilities;

/**
 * How a policy is put on one switch.
 *
 * @param holds whether fragments wait for their first
 * @param informs whether programs read in the metadata which rule has decided, and how
 */
record Variant(Profile profile, boolean logOnly, boolean holds, boolean informs) {
    static boolean informs(Capabilities capabilities) {
        return Profile.of(capabilities) == Profile.FULL && capabilities.has(Capabilities.Feature.ANSWERS);
    }
}
