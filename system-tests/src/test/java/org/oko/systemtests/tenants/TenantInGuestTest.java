package org.oko.systemtests.tenants;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oko.lab.Eventually.eventually;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.oko.lab.Host;
import org.oko.lab.Lab;
import org.oko.lab.SwitchKind;
import org.oko.lab.guest.Guest;
import org.oko.lab.guest.GuestKernel;
import org.oko.lab.guest.Nic;
import org.oko.systemtests.SharedController;

/** A QEMU guest on a tap of the kernel datapath is a tenant, and reaches the controller through that switch. */
class TenantInGuestTest extends TenantTestBase {
    private static final String GUEST = "10.0.0.100";
    private static final String NO_PING = """
        #include "oko.h"
        u64 entry(void *frame, u64 length) {
            struct oko_packet packet;
            return oko_parse(&packet, frame, length) && packet.protocol == OKO_ICMP;
        }
        """;

    @Test
    void aGuestLoadsItsOwnProgramFromInside() throws IOException {
        SharedController.assumeRoot();
        restconf.rpc("oko-users:add-user", json("{'name':'vm','role':'tenant','tenant':'acme'}"));
        try (Lab lab = Lab.create("gateway")) {
            Host gateway = lab.host("gateway");
            configure(lab.startSwitch(SwitchKind.KERNEL, controller.okoPort(), "--interface", "tap*").id(),
                "'tenant':[{'name':'acme','prefix':['" + GUEST + "'],'port':['tap0']}]");
            URI api = URI.create(restconf.baseUrl());
            String url = "http://" + lab.relay(gateway, new InetSocketAddress(api.getHost(), api.getPort())).address();
            String token = restconf.rpc("oko-users:create-token", json("{'name':'vm'}")).path("token").asText();
            try (Guest guest = Guest.boot(lab, GuestKernel.values()[0], Nic.Model.VIRTIO.onTap())) {
                guest.shell("ip address add " + GUEST + "/24 dev eth0; ip link set eth0 up");
                eventually(() -> gateway.run("ping", "-c1", "-W1", GUEST).ok());

                String source = guest.share(Files.writeString(lab.folder().resolve("no-ping.c"), NO_PING));
                assertThat(guest.check(Stream.concat(Stream.of("env", "OKO_URL=" + url, "OKO_TOKEN=" + token),
                    Guest.oko("tenant", "load", "no-ping", source).stream()).toList()))
                    .contains("Loaded no-ping; in force on 1 of 1 switches");
                assertThat(gateway.run("ping", "-c2", "-i0.2", "-W1", GUEST).ok()).isFalse();
                assertThat(call("acme", "list-programs", "").at("/program/0/matched").asInt()).isEqualTo(2);

                guest.run("sh", "-c", "ip address add 10.0.0.101/32 dev eth0; ping -c1 -W1 -I 10.0.0.101 "
                    + gateway.ipv4());
                assertThat(call("acme", "list-rules", "").path("forged-sources").asInt()).isPositive();
            }
        } finally {
            restconf.rpc("oko-users:remove-user", json("{'name':'vm'}"));
        }
    }
}
