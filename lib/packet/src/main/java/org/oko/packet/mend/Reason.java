package org.oko.packet.mend;

import java.util.Locale;

/** Why frames of a capture were not taken as they are in the file. */
public enum Reason {
    COPY(Action.SKIPPED, "copies of earlier frames, as a mirror port, a bridge or a router makes them"),
    UNKNOWN_LINK(Action.SKIPPED, "recorded on an interface whose link type is not supported"),
    TOO_DEEP(Action.SKIPPED, "wrapped in more than " + Tunnels.MAX_DEPTH + " tunnels or extra tags"),
    NOT_TCP(Action.SKIPPED, "not TCP, or encrypted below it"),
    FRAGMENT(Action.SKIPPED, "IP fragments, which are not put together"),
    MALFORMED(Action.SKIPPED, "a malformed TCP header"),
    CUT_SHORT(Action.SKIPPED, "cut inside their headers by the snap length; capture again with a larger one"),
    CUT_OFF(Action.SKIPPED, "the capture ends inside a record"),

    VXLAN(Action.MENDED, "taken out of VXLAN"),
    GENEVE(Action.MENDED, "taken out of Geneve"),
    GRE(Action.MENDED, "taken out of GRE"),
    ERSPAN(Action.MENDED, "taken out of ERSPAN"),
    TZSP(Action.MENDED, "taken out of TZSP"),
    IP_IN_IP(Action.MENDED, "taken out of IP in IP"),
    GTP_U(Action.MENDED, "taken out of GTP-U"),
    MPLS(Action.MENDED, "taken out of MPLS"),
    PPPOE(Action.MENDED, "taken out of PPPoE"),
    STACKED_TAGS(Action.MENDED, "VLAN tags of an old type, or more than two"),
    ONE_WAY_TAG(Action.MENDED, "tagged otherwise than the opposite direction of their connection, and joined with it"),
    OTHER_NETWORK(Action.MENDED, "given an inner VLAN to tell them from a connection with the same addresses and ports "
        + "in another virtual network"),
    OUT_OF_ORDER(Action.MENDED, "written out of order, and sorted by their stamps"),
    CLOCK_STEP(Action.MENDED, "moved in time because the clock stepped back, so times across the step are estimates; "
        + "if files were joined, sort them with reordercap"),
    EARLY_STAMP(Action.MENDED, "stamped before frames that came earlier, and given the time of those"),
    FAR_STAMP(Action.MENDED, "stamped with an impossible date, and moved in time"),
    SLICED(Action.MENDED, "the file is cut and has lost the frames' own lengths, so those in the IP headers were used"),
    LENGTH_ZERO(Action.MENDED, "TCP packets with an IP length of 0, as segmentation offload leaves it, were taken at "
        + "the length of their frames"),

    OPTIONS_CUT(Action.KEPT, "the snap length cuts their TCP header; capture again with 'tcpdump -s 128' or more"),
    WRAPPED(Action.KEPT, "in a tunnel, and judged by their outer headers as a switch would; --mirrored looks inside"),
    REPEATED(Action.KEPT, "like copies of earlier frames, and judged again as a switch would; --mirrored skips them");

    /** What became of such frames. */
    public enum Action {
        SKIPPED, MENDED, KEPT;

        public String label() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    private final Action action;
    private final String text;

    Reason(Action action, String text) {
        this.action = action;
        this.text = text;
    }

    public Action action() {
        return action;
    }

    /** Fixed words without double quotes or backslashes. */
    public String text() {
        return text;
    }

    public String label() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    int bit() {
        return 1 << ordinal();
    }
}
