// oko-targets: extended
/* Translates the segment that an ICMP error quotes. */
#include "proxied.h"

u64 entry(void *frame, u64 length)
{
    struct oko_packet error, quoted;
    if (!state_if_in_use() || !oko_parse(&error, frame, length) || !oko_quotes_segment(&error, &quoted)) {
        return OKO_NO_MATCH;
    }
    const u8 *ports = oko_transport(&quoted);
    struct oko_tuple tuple = { quoted.destination, quoted.source, oko_u16(ports, 2), oko_u16(ports, 0) };
    return oko_translate_error(&error, &quoted, find_proxied(&tuple, oko_now()));
}
