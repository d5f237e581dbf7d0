package org.oko.bpf.elf;

import java.util.regex.Pattern;
import org.oko.bpf.BpfException;

/** Knows programs for XDP and TC by the section names of libbpf and iproute2. One would read a frame as its context. */
final class LinuxHooks {
    private static final Pattern XDP = Pattern.compile("\\??xdp([./_].*)?");
    private static final Pattern TC = Pattern.compile("\\??(tcx?|classifier|action)(/.*)?");

    private LinuxHooks() {
    }

    static void refuse(String section) {
        boolean xdp = XDP.matcher(section).matches();
        if (xdp || TC.matcher(section).matches()) {
            throw new BpfException("this is " + (xdp ? "an XDP" : "a TC") + " program, not an Oko program. To port it, "
                + "drop the section name and define `u64 entry(void *frame, u64 length)`: the frame stands for the "
                + "context's data, and frame + length for its data_end. Return 1 to match or 0 not to, in place of "
                + (xdp ? "XDP_DROP or XDP_PASS" : "TC_ACT_SHOT or TC_ACT_OK") + "; the rule that names the program "
                + "says what happens to a match");
        }
    }
}
