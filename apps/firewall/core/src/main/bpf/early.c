// oko-targets: extended
/* Matches a later fragment that has no train yet, and that the tracker would pass if its first had passed. */
#include "flow.h"
#include "trains.h"

u64 entry(void *frame, u64 length)
{
    struct oko_packet packet;
    struct fragment fragment;
    if (!oko_parse(&packet, frame, length) || !packet.later_fragment || !is_sound(&packet) || has_extensions(&packet)) {
        return OKO_NO_MATCH;
    }
    read_fragment(&packet, &fragment);
    struct train_row *row = row_of_train(&fragment.key);
    u64 state;
    return row && !find_train(row, &fragment.key, oko_now(), &state);
}
