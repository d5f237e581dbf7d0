package org.oko.vswitch.netlink;

import org.oko.vswitch.kernel.sys.KernelException;
import org.oko.vswitch.kernel.sys.Link;
import org.oko.vswitch.kernel.sys.MapHandle;
import org.oko.vswitch.kernel.sys.ProgramHandle;

/**
 * Programs at TC as filters of the clsact discipline, for kernels without TC links. Every agent uses the same priority
 * and handle, so attaching replaces the last one's filter between two packets.
 */
public final class Clsact {
    private static final int NEW_DISCIPLINE = 36;
    private static final int NEW_FILTER = 44;
    private static final int DELETE_FILTER = 45;
    private static final int GET_FILTER = 46;
    private static final int HEADER = 20;
    private static final int DISCIPLINE = 0xffff0000;
    private static final int CLSACT = 0xfffffff1;
    private static final int INGRESS = 0xfffffff2;
    private static final int EGRESS = 0xfffffff3;
    private static final int HANDLE = 0x4f4b;
    /** The first priority, and every protocol in network byte order. */
    private static final int FIRST_FOR_ALL = 1 << 16 | 0x0300;
    private static final int KIND = 1;
    private static final int OPTIONS = 2;
    private static final int PROGRAM = 6;
    private static final int NAME = 7;
    private static final int PROGRAM_ID = 11;
    private static final byte[] DIRECT_ACTION = Message.attribute(8, 1);
    private static final byte[] BPF = Message.attribute(KIND, "bpf");

    private final Netlink netlink;

    Clsact(Netlink netlink) {
        this.netlink = netlink;
    }

    public void attach(Device device, Link.Place side, ProgramHandle program) {
        String action = "attach to '" + device.name() + "' at TC";
        try {
            netlink.ask(action, NEW_DISCIPLINE, Netlink.CREATE,
                MapHandle.ints(0, device.index(), DISCIPLINE, CLSACT, 0), Message.attribute(KIND, "clsact"));
        } catch (KernelException e) {
            // A plain ingress discipline may be there. It does for the way in, but would take any filter as that.
            if (side == Link.Place.EGRESS) {
                throw e;
            }
        }
        netlink.ask(action, NEW_FILTER, Netlink.CREATE, filter(device.index(), side), BPF, Message.attribute(OPTIONS,
            Message.attribute(PROGRAM, program.descriptor()), Message.attribute(NAME, "oko"), DIRECT_ACTION));
    }

    /** The id of the program in our filter, or 0 if there is none. */
    public int programAt(int index, Link.Place side) {
        return netlink.list("list filters", GET_FILTER, filter(index, side)).stream()
            .filter(filter -> filter.bytes().getInt(8) == HANDLE).map(filter -> filter.after(HEADER))
            .filter(filter -> filter.text(KIND).equals("bpf")).flatMap(filter -> filter.find(OPTIONS).stream())
            .mapToInt(options -> options.number(PROGRAM_ID, 0)).findAny().orElse(0);
    }

    /** The discipline stays, since others may have filters in it. */
    public void detach(int index, Link.Place side) {
        netlink.ask("detach a program", DELETE_FILTER, 0, filter(index, side), BPF);
    }

    private static byte[] filter(int index, Link.Place side) {
        return MapHandle.ints(0, index, HANDLE, side == Link.Place.EGRESS ? EGRESS : INGRESS, FIRST_FOR_ALL);
    }
}
