package org.oko.dapper.core.diagnosis;

import org.oko.dapper.core.program.Snapshot;
import org.oko.dapper.core.program.Stat;
import org.oko.packet.IpAddress;

/**
 * Who sends to whom, and where that was seen.
 *
 * @param place a switch's id, or empty for a capture
 */
public record Ends(String place, IpAddress src, int sport, IpAddress dst, int dport, int vlan, int innerVlan,
        boolean senderIsServer) {
    public Ends(String place, IpAddress src, int sport, IpAddress dst, int dport, int vlan, boolean senderIsServer) {
        this(place, src, sport, dst, dport, vlan, 0, senderIsServer);
    }

    public static Ends of(String place, Snapshot snapshot) {
        int sport = (int) snapshot.get(Stat.SOURCE_PORT);
        int dport = (int) snapshot.get(Stat.DESTINATION_PORT);
        // Without a handshake, the lower port is the better guess for the service.
        boolean server = snapshot.is(Stat.RECEIVER_IS_CLIENT) || !snapshot.is(Stat.CLIENT) && sport < dport;
        return new Ends(place, snapshot.address(Stat.SOURCE), sport, snapshot.address(Stat.DESTINATION), dport,
            (int) snapshot.get(Stat.VLAN), (int) snapshot.get(Stat.INNER_VLAN), server);
    }

    /** What is the same wherever on its path a flow is seen. */
    public Ends anywhere() {
        return new Ends("", src, sport, dst, dport, 0, false);
    }

    public IpAddress server() {
        return senderIsServer ? src : dst;
    }

    public IpAddress client() {
        return senderIsServer ? dst : src;
    }

    public int servicePort() {
        return senderIsServer ? sport : dport;
    }

    @Override
    public String toString() {
        return src.withPort(sport) + " -> " + dst.withPort(dport)
            + (vlan == 0 ? "" : " (VLAN " + vlan + (innerVlan == 0 ? "" : "." + innerVlan) + ")");
    }
}
