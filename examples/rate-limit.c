/*
 * Limits each source address to a number of packets in each window of time, in 1 MiB however many sources there are.
 * It matches the packets over the limit, so deploy it with a drop action.
 *
 * The counts are a count-min sketch: a source has one cell in each row, and its count is the least of them. Sources
 * that share all their cells are limited early, never late. The switch's own count-min map cannot be emptied, so the
 * cells live in an array, and each remembers which window it counts.
 */
#include "oko.h"

#define ROWS 4
#define COLUMNS 16384

/* Parameters. */
const volatile u32 limit = 1000;
const volatile u32 window_ms = 1000;

struct cell {
    u64 window;
    u64 packets;
};

OKO_ARRAY(sketch, struct cell, ROWS * COLUMNS);

u64 entry(void *frame, u64 length)
{
    struct oko_packet packet;
    if (!oko_parse(&packet, frame, length)) {
        return OKO_NO_MATCH;
    }
    /* The window is hashed too, so two sources that collide in one window part again in the next. */
    struct { oko_ip source; u64 window, row; } item = {
        packet.source, oko_divide(oko_divide(oko_now(), 1000000), window_ms), 0
    };
    u64 over = 1;
#pragma clang loop unroll(full)
    for (u64 row = 0; row < ROWS; row++) {
        item.row = row;
        u64 index = row * COLUMNS + oko_hash(&item, sizeof(item)) % COLUMNS;
        struct cell *cell = oko_lookup(sketch, &index);
        if (!cell) {
            return OKO_NO_MATCH;
        }
        if (cell->window != item.window) {
            cell->window = item.window;
            cell->packets = 0;
        }
        oko_count(&cell->packets, 1);
        over &= oko_less(limit, cell->packets);
    }
    return over;
}
