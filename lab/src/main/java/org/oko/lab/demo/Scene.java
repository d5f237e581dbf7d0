package org.oko.lab.demo;

import java.util.List;
import org.oko.packet.Headers;

/** The demo's network, the same with real hosts as in the generated capture. */
final class Scene {
    static final String CLIENT = "10.0.0.1";
    static final String SERVER = "10.0.0.2";
    /** The last byte of each host's MAC address, which is its number in the lab. */
    static final int CLIENT_NUMBER = 1;
    static final int SERVER_NUMBER = 2;
    static final int ATTACKER_NUMBER = 3;

    static final int WEB = 80;
    static final int FORBIDDEN = 22;
    static final int SLOW_SENDER = 5201;
    static final int LOSSY_PATH = 5202;
    static final int SLOW_READER = 5203;
    static final List<Integer> DOWNLOADS = List.of(SLOW_SENDER, LOSSY_PATH, SLOW_READER);

    static final int SECONDS = 8;
    static final int FLOOD_SYNS = 20_000;
    static final int FLOOD_GAP_MICROS = 200;

    private static final int SOURCE_MAC_END = 11;

    private Scene() {
    }

    static boolean attack(byte[] frame) {
        return new Headers().parse(frame).isSyn() && frame[SOURCE_MAC_END] == ATTACKER_NUMBER;
    }

    /** A client's attempt to connect to a port that the firewall opens. */
    static boolean legitimate(byte[] frame) {
        Headers headers = new Headers().parse(frame);
        return headers.isSyn() && frame[SOURCE_MAC_END] != ATTACKER_NUMBER && headers.destinationPort() != FORBIDDEN;
    }
}
