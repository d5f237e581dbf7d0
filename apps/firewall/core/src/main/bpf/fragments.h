/*
 * A first fragment is judged as the whole packet. The others pass only after it, and only if they leave its bytes
 * alone, so none can rewrite the header that was judged.
 */
#pragma once

#include "settings.h"

#define REASSEMBLY_SECONDS 30

struct train_key {
    oko_ip source, destination;
    u32 id, protocol;
};

struct train {
    u64 deadline;
    u64 judged_bytes;
};

OKO_EXPIRING_HASH(trains, struct train_key, struct train, 16384);

/*
 * Notes a first fragment that has passed, or says whether a later one may follow. In IPv6 the caller has made sure
 * that the fragment header is the only extension header, so offsets count from the transport header.
 */
OKO_INLINE int place_in_train(const void *frame, u64 length, u64 now)
{
    struct oko_packet packet;
    if (!oko_parse(&packet, frame, length)) {
        return 0;
    }
    struct train_key key = { packet.source, packet.destination, 0, packet.protocol };
    const u8 *header = oko_at_known(&packet, packet.ip + (packet.version == 4 ? 0 : 40), 8);
    key.id = packet.version == 4 ? oko_u16(header, 4) : oko_u32(header, 4);
    u64 offset = packet.version == 4 ? (oko_u16(header, 6) & 0x1fff) * 8 : oko_u16(header, 2) & 0xfff8;
    if (offset) {
        const struct train *train = oko_lookup(trains, &key);
        return train && offset >= train->judged_bytes;
    }
    struct train train = { now + REASSEMBLY_SECONDS * SECOND, packet.end - packet.transport };
    oko_update(trains, &key, &train);
    return 1;
}
