package org.oko.vswitch;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.DataInputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.HexFormat;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.oko.vswitch.wire.OpenFlow;

class BusySwitchTest {
    /** OpenDaylight hangs up on a switch that has been silent for 15 s and does not answer at once. */
    @Test
    void itIsHeardFromWhileItsAgentIsHeldUp() throws Exception {
        var slow = new AtomicBoolean();
        var done = new CompletableFuture<Long>();
        try (var port = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                EmbeddedSwitch device = EmbeddedSwitch.builder(1).clock(() -> slow.get() ? done.join() : 0)
                    .controller((InetSocketAddress) port.getLocalSocketAddress()).start();
                Socket channel = port.accept()) {
            channel.setSoTimeout(30_000);
            channel.getOutputStream().write(HexFormat.of().parseHex("0400000800000001"));
            var in = new DataInputStream(channel.getInputStream());
            try {
                slow.set(true);
                assertThat(nextType(in)).isEqualTo(OpenFlow.HELLO);
                assertThat(nextType(in)).isEqualTo(OpenFlow.ECHO_REQUEST);
                assertThat(done.getNumberOfDependents()).as("threads of %s that wait", device.id()).isPositive();
            } finally {
                done.complete(0L);
            }
        }
    }

    private static int nextType(DataInputStream in) throws Exception {
        int head = in.readInt();
        in.skipNBytes((head & 0xffff) - Integer.BYTES);
        return head >> 16 & 0xff;
    }
}
