// oko-targets: extended
/* Translates the segment that an ICMP error quotes. Else the server ignores it, and never learns the MTU. */
#include "proxied.h"

u64 entry(void *frame, u64 length)
{
    struct oko_packet error, quoted;
    if (!state_if_in_use() || !oko_parse(&error, frame, length) || !oko_has_transport(&error, 8)) {
        return OKO_NO_MATCH;
    }
    u64 type = oko_u8(oko_transport(&error), 0);
    if ((error.version == 4 ? type != 3 && type != 11 && type != 12 : type > 4) || !oko_parse_quoted(&error, &quoted)
        || quoted.protocol != OKO_TCP || !oko_has_transport(&quoted, 8)) {
        return OKO_NO_MATCH;
    }
    const u8 *ports = oko_transport(&quoted);
    struct tuple tuple = { quoted.destination, quoted.source, oko_u16(ports, 2), oko_u16(ports, 0) };
    const struct proxied *connection = find_proxied(&tuple, oko_now());
    u64 before = oko_opaque(quoted.transport), start = oko_opaque(error.transport);
    if (!connection || !connection->is_open || before > HEADROOM || start > HEADROOM) {
        return OKO_NO_MATCH;
    }
    u8 *copy = copy_headers(before + 8), *segment = copy + before, *icmp = copy + start;
    u32 old = oko_raw32(segment, 4);
    shift32(segment, 4, -connection->sequence_shift);
    oko_put_raw16(icmp, 2, oko_checksum_change(oko_raw16(icmp, 2), old, oko_raw32(segment, 4)));
    oko_rewrite(copy, before + 8);
    return OKO_MATCH;
}
