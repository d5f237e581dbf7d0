/** The other nodes of OpenDaylight's cluster. Only {@link org.oko.plugin.impl.cluster.PekkoPeers} knows Pekko. */
package org.oko.plugin.impl.cluster;
