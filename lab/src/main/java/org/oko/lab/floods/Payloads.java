package org.oko.lab.floods;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.oko.packet.Headers;
import org.oko.packet.IpAddress;
import org.oko.packet.PacketBuilder;

/** What the lab's clients and servers say. */
public final class Payloads {
    public static final int GAME_PORT = 27_015;
    public static final int DNS_PORT = 53;
    public static final String ZONE = "shop.test";
    public static final List<String> NAMES = Stream.of("www", "mail", "api", "cdn").map(host -> host + "." + ZONE)
        .toList();

    private static final int UDP_HEADER = 8;
    private static final int GAME_MAGIC = 0x4f4b4f31;

    private Payloads() {
    }

    public static byte[] random(Random random, int size) {
        byte[] bytes = new byte[size];
        random.nextBytes(bytes);
        return bytes;
    }

    /** Random bytes behind a start that is given in hexadecimal. */
    public static byte[] starting(String start, Random random, int size) {
        return ByteBuffer.wrap(random(random, size)).put(HexFormat.of().parseHex(start)).array();
    }

    /** A player's packet. Only its first four bytes tell it from junk. */
    public static byte[] move(Random random) {
        return ByteBuffer.wrap(random(random, random.nextInt(20, 600))).putInt(GAME_MAGIC).array();
    }

    public static boolean isMove(byte[] bytes, int offset, int length) {
        return length >= Integer.BYTES && ByteBuffer.wrap(bytes).getInt(offset) == GAME_MAGIC;
    }

    /** A DNS query for an address, with the letters in random case as resolvers send them. */
    public static byte[] query(Random random, String name) {
        ByteBuffer query = ByteBuffer.allocate(12 + name.length() + 6).putShort((short) random.nextInt())
            .putShort((short) 0x0100).putShort((short) 1).position(12);
        for (String label : name.split("\\.")) {
            query.put((byte) label.length());
            label.chars().forEach(letter ->
                query.put((byte) (random.nextBoolean() ? Character.toUpperCase(letter) : letter)));
        }
        return query.put((byte) 0).putShort((short) 1).putShort((short) 1).array();
    }

    public static byte[] realQuery(Random random) {
        return query(random, NAMES.get(random.nextInt(NAMES.size())));
    }

    /** The frames of one datagram, in fragments if it is too long for Ethernet. */
    public static List<byte[]> datagram(Random random, IpAddress from, int fromPort, IpAddress to, int toPort,
            byte[] payload) {
        int room = 1432;
        int ttl = random.nextInt(40, 64);
        if (payload.length <= room) {
            return List.of(PacketBuilder.udp(from, fromPort, to, toPort).ttl(ttl).payload(payload).build());
        }
        int id = random.nextInt(1, 0xffff);
        int whole = UDP_HEADER + payload.length;
        List<byte[]> frames = new ArrayList<>();
        for (int at = 0; at < whole; at += room) {
            int end = Math.min(whole, at + room);
            frames.add(PacketBuilder.udp(from, fromPort, to, toPort).ttl(ttl).id(id).dontFragment(false)
                .fragment(at, end < whole)
                .payload(Arrays.copyOfRange(payload, Math.max(0, at - UDP_HEADER), end - UDP_HEADER)).build());
        }
        // The builder gives the length and checksum of the first fragment alone.
        ByteBuffer.wrap(frames.getFirst()).putInt(new Headers().parse(frames.getFirst()).transportOffset() + 4,
            whole << Short.SIZE);
        return frames;
    }
}
