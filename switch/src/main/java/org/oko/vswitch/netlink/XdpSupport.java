package org.oko.vswitch.netlink;

import java.util.Set;
import org.oko.vswitch.kernel.sys.KernelException;
import org.oko.vswitch.kernel.sys.MapHandle;

/** Whether a driver runs XDP itself and sends the frames that XDP redirects to it. Others lose them without a trace. */
public final class XdpSupport {
    /** Linux tells only from 6.3 on, and many drivers say so only while they have a program. */
    private static final Set<String> DRIVERS = Set.of("bnxt_en", "ena", "gve", "hv_netvsc", "i40e", "ice", "igb", "igc",
        "ixgbe", "mana", "mlx5_core", "mvneta", "mvpp2", "sfc", "tun", "veth", "virtio_net");

    private static final int CONTROLLER = 16;
    private static final int GET_FAMILY = 3;
    private static final int FAMILY_ID = 1;
    private static final int FAMILY_NAME = 2;
    private static final int GET_DEVICE = 1;
    private static final int DEVICE_INDEX = 1;
    private static final int XDP_FEATURES = 3;
    private static final int REDIRECTS_AND_TRANSMITS = 2 | 4;
    private static final int VERSION = 1 << 8;

    private XdpSupport() {
    }

    public static boolean of(Device device, String driver) {
        return DRIVERS.contains(driver) || (features(device) & REDIRECTS_AND_TRANSMITS) == REDIRECTS_AND_TRANSMITS;
    }

    private static int features(Device device) {
        try (Netlink netlink = new Netlink(Netlink.GENERIC, 0)) {
            String action = "read XDP's features";
            int family = netlink.ask(action, CONTROLLER, 0, MapHandle.ints(GET_FAMILY | VERSION),
                Message.attribute(FAMILY_NAME, "netdev")).getFirst().after(Integer.BYTES).find(FAMILY_ID)
                .orElseThrow().bytes().getChar(0);
            Message answer = netlink.ask(action, family, 0, MapHandle.ints(GET_DEVICE | VERSION),
                Message.attribute(DEVICE_INDEX, device.index())).getFirst();
            return answer.after(Integer.BYTES).number(XDP_FEATURES, 0);
        } catch (KernelException e) {
            return 0;
        }
    }
}
