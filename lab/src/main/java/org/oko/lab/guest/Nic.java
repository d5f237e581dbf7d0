package org.oko.lab.guest;

import java.util.Optional;
import org.oko.lab.Host;

/** A guest's NIC, and the host at the other end of its cable. NICs that share a host can form a bond. */
public record Nic(Model model, Optional<Host> peer) {
    /** One queue for each of the guest's two processors, and one more each for XDP to send on. */
    private static final int VIRTIO_QUEUES = 4;

    /** The hardware that QEMU emulates. */
    public enum Model {
        /** With segmentation and checksum offloads, as in a cloud. */
        VIRTIO("virtio_net", VIRTIO_QUEUES, "virtio-net-pci,mq=on,vectors=10"),
        /** Receives only whole frames with finished checksums, as native XDP needs. */
        VIRTIO_XDP("virtio_net", VIRTIO_QUEUES, "virtio-net-pci,mq=on,vectors=10,"
            + "guest_csum=off,guest_tso4=off,guest_tso6=off,guest_ecn=off,guest_ufo=off"),
        /** Intel's 82574L, whose driver has no native XDP. */
        E1000E("e1000e", 1, "e1000e");

        final String driver;
        final int queues;
        final String device;

        Model(String driver, int queues, String device) {
            this.driver = driver;
            this.queues = queues;
            this.device = device;
        }

        public Nic to(Host peer) {
            return new Nic(this, Optional.of(peer));
        }

        /**
         * Its tap, {@code tap0} for {@code eth0}, is left in the switch's namespace, for a switch to take as a port.
         */
        public Nic onTap() {
            return new Nic(this, Optional.empty());
        }
    }
}
