package org.oko.firewall.core.state;

import java.util.List;

/**
 * What one switch tells the others of its share group.
 *
 * @param origin names the sender's table, which is another after a reboot
 * @param round names the sender's present round over that table
 * @param place counts the batches of the round, from 0
 * @param endsRound whether every connection has now been named in this round
 * @param isNew whether the sender has just joined, and wants all that the others have
 */
public record CopyBatch(String group, String zone, String sender, long origin, long round, int place, boolean endsRound,
        boolean isNew, List<Copy> copies) {
}
