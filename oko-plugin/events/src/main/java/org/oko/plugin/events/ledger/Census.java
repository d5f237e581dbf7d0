package org.oko.plugin.events.ledger;

import java.util.Set;

/**
 * The nodes that answered in one round, and the Oko switches that they own.
 *
 * @param majority whether they are most of the cluster
 * @param complete whether no other node can own a switch
 */
public record Census(Set<String> nodes, Set<String> switches, boolean majority, boolean complete) {
}
