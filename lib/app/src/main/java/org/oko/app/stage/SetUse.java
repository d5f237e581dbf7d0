package org.oko.app.stage;

/**
 * A named set as a rule or a map needs it.
 *
 * @param blocks whether its addresses are to be blocked, so that a feed comes without those that are allowed
 */
public record SetUse(String name, boolean blocks) {
    @Override
    public String toString() {
        return blocks ? name + "+block" : name;
    }
}
