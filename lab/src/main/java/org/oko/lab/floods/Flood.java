package org.oko.lab.floods;

import java.util.List;
import java.util.Random;
import org.oko.packet.Headers;
import org.oko.packet.IpAddress;
import org.oko.packet.IpPrefix;
import org.oko.packet.PacketBuilder;
import org.oko.packet.TcpOptions;

/** The vectors. Their sources are in {@link #FORGED} or its IPv6 twin: millions, or a few thousand real ones. */
public enum Flood {
    NTP_AMPLIFICATION("NTP amplification"),
    DNS_AMPLIFICATION_IN_FRAGMENTS("DNS amplification"),
    UNLISTED_AMPLIFICATION_AT_THE_GAME_PORT("UDP amplification from port 37810"),
    CARPET_BOMBING("CLDAP amplification"),
    JUNK_WITH_A_PREFIX("UDP flood"),
    JUNK_OF_ONE_LENGTH("UDP flood"),
    RANDOM_JUNK("UDP flood"),
    SYN_ACK_REFLECTION("SYN+ACK reflection"),
    ACK("ACK flood"),
    RST("RST flood"),
    ODD_FLAGS("TCP flood with odd flags"),
    ICMP("ICMP flood"),
    GRE("GRE flood"),
    ESP("ESP flood"),
    RANDOM_PROTOCOLS("IP protocol flood"),
    RANDOM_SUBDOMAINS("Random subdomains"),
    RANDOM_SUBDOMAINS_FROM_RESOLVERS("Random subdomains"),
    BARE_SYNS("SYN flood"),
    COPY_OF_LINUX_SYNS("SYN flood"),
    OUTBOUND_UDP("Outbound UDP flood"),
    /** Nothing tells these two from honest packets, so they have no name. */
    COPY_OF_PLAYERS(""),
    COPY_OF_QUERIES("");

    public static final IpPrefix FORGED = IpPrefix.parse("100.64.0.0/10");
    public static final IpPrefix FORGED_V6 = IpPrefix.parse("2001:db8:ba00::/40");
    public static final int WEB_PORT = 80;

    private final String vector;

    Flood(String vector) {
        this.vector = vector;
    }

    /** What the attack record is to call it. */
    public String vector() {
        return vector;
    }

    /** The frames of its next packet. */
    public List<byte[]> next(Random random, IpAddress victim) {
        IpAddress forged = source(victim, random.nextInt(1 << 22));
        IpAddress real = source(victim, 1009 * random.nextInt(4000));
        int port = random.nextInt(1024, 65_536);
        return switch (this) {
            case NTP_AMPLIFICATION -> Payloads.datagram(random, real, 123, victim, port,
                Payloads.starting("d700032a00060048", random,
                    random.nextInt(20) == 0 ? 8 + 72 * random.nextInt(1, 6) : 440));
            case DNS_AMPLIFICATION_IN_FRAGMENTS -> Payloads.datagram(random, real, 53, victim, Payloads.DNS_PORT,
                Payloads.starting("beef81800001", random, random.nextInt(2900, 4000)));
            case UNLISTED_AMPLIFICATION_AT_THE_GAME_PORT -> Payloads.datagram(random, real, 37_810, victim,
                Payloads.GAME_PORT, Payloads.random(random, random.nextInt(700, 2500)));
            case CARPET_BOMBING -> Payloads.datagram(random, real, 389,
                new IpPrefix(victim, victim.bits() - 8).address().plus(random.nextInt(256)), port,
                Payloads.starting("3084", random, random.nextInt(1200, 1400)));
            case JUNK_WITH_A_PREFIX -> junk(random, forged, victim, Payloads.starting("ffffffff54", random,
                random.nextInt(20, 600)));
            case JUNK_OF_ONE_LENGTH -> junk(random, forged, victim, Payloads.random(random, 1024));
            case RANDOM_JUNK -> junk(random, forged, victim, Payloads.random(random, random.nextInt(20, 600)));
            case COPY_OF_PLAYERS -> junk(random, forged, victim, Payloads.move(random));
            case RANDOM_SUBDOMAINS, RANDOM_SUBDOMAINS_FROM_RESOLVERS -> Payloads.datagram(random,
                this == RANDOM_SUBDOMAINS ? forged : source(victim, 1009 * random.nextInt(30)), port, victim,
                Payloads.DNS_PORT, Payloads.query(random, Long.toString(random.nextLong() >>> random.nextInt(1, 30), 36)
                    + "." + Payloads.ZONE));
            case COPY_OF_QUERIES -> Payloads.datagram(random, forged, port, victim, Payloads.DNS_PORT,
                Payloads.realQuery(random));
            case OUTBOUND_UDP -> Payloads.datagram(random, victim, port, source(victim, 7), 80,
                Payloads.random(random, 512));
            default -> List.of(other(random, forged, real, victim).ttl(random.nextInt(40, 64)).build());
        };
    }

    private PacketBuilder other(Random random, IpAddress forged, IpAddress real, IpAddress victim) {
        PacketBuilder segment = PacketBuilder.tcp(forged, random.nextInt(1024, 65_536), victim, WEB_PORT)
            .seq(random.nextInt(1, Integer.MAX_VALUE)).ack(random.nextInt(1, Integer.MAX_VALUE));
        return switch (this) {
            case SYN_ACK_REFLECTION -> segment.source(real)
                .ports(random.nextBoolean() ? 80 : 443, 40_000 + random.nextInt(4))
                .flags(Headers.SYN | Headers.ACK).options(new TcpOptions().mss(1460));
            case ACK -> segment.flags(Headers.ACK);
            case RST -> segment.flags(Headers.RST);
            case ODD_FLAGS -> segment.flags(Headers.FIN | Headers.PSH | Headers.URG);
            case BARE_SYNS -> segment.flags(Headers.SYN).ack(0).id(1).dontFragment(false).window(512);
            case COPY_OF_LINUX_SYNS -> linuxSyn(random, forged, victim);
            case ICMP -> PacketBuilder.icmp(forged, victim, victim.isV4() ? 8 : 128, 0).echo(random.nextInt(65_536), 1)
                .payload(Payloads.random(random, random.nextInt(600, 1400)));
            default -> PacketBuilder.ip(forged, victim, this == GRE ? 47 : this == ESP ? 50 : random.nextInt(143, 253))
                .payload(Payloads.random(random, random.nextInt(100, 1400)));
        };
    }

    public static PacketBuilder linuxSyn(Random random, IpAddress from, IpAddress to) {
        return PacketBuilder.tcp(from, random.nextInt(32_768, 61_000), to, WEB_PORT).flags(Headers.SYN).ack(0)
            .seq(random.nextInt(1, Integer.MAX_VALUE)).id(random.nextInt(1, 65_536)).dontFragment(true).window(64_240)
            .options(new TcpOptions().mss(to.isV4() ? 1460 : 1440).sackPermitted()
                .timestamps(random.nextInt(1, Integer.MAX_VALUE), 0).nop().windowScale(7));
    }

    private static List<byte[]> junk(Random random, IpAddress from, IpAddress victim, byte[] payload) {
        return Payloads.datagram(random, from, random.nextInt(1024, 65_536), victim, Payloads.GAME_PORT, payload);
    }

    /** In IPv6 each is in a network of its own. */
    private static IpAddress source(IpAddress victim, int number) {
        return victim.isV4() ? FORGED.address().plus(number)
            : new IpAddress(FORGED_V6.address().high() + 4L * number, 1);
    }
}
