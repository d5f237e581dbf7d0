/* Sequence and window checks. The bounds are those that Linux's conntrack applies. */
#pragma once

#include "connection.h"
#include "tcp_states.h"

#define MAX_SCALE 14
/* How far an acknowledgement may lag, at least. */
#define ACK_LAG 66000
/* Two NOPs and the head of a timestamp: all the options of most segments. */
#define PLAIN_TIMESTAMP 0x0101080a

struct segment {
    u32 sequence, end, ack;
    u32 sack;    /* the right edge of its first SACK block if that is beyond `ack`, else `ack` */
    u16 window;
    u8 kind;
    u8 acks;     /* the ACK flag */
    u8 offers;   /* SIDE_SCALES and SIDE_SACKS */
    u8 scale;
    u8 has_options;
};

enum fit {
    FITS,
    OVERSHOOTS, /* a little beyond the window, as some stacks send */
    STALE,      /* long acknowledged */
    OUTSIDE
};

OKO_INLINE int after(u32 a, u32 b)
{
    return (s32)(b - a) < 0;
}

OKO_INLINE int is_syn(const struct segment *segment)
{
    return segment->kind == KIND_SYN || segment->kind == KIND_SYN_ACK;
}

/* Whether it is of the kinds that follow a handshake. */
OKO_INLINE int carries_on(const struct segment *segment)
{
    return segment->kind == KIND_ACK || segment->kind == KIND_FIN;
}

OKO_INLINE void read_segment(const struct oko_packet *packet, const struct oko_tcp *tcp, struct segment *segment)
{
    *segment = (struct segment){
        .sequence = tcp->sequence,
        .end = tcp->sequence + tcp->payload_length + (tcp->flags >> 1 & 1) + (tcp->flags & OKO_FIN),
        .ack = tcp->acknowledgement,
        .sack = tcp->acknowledgement,
        .window = tcp->window,
        .kind = segment_kind(tcp->flags),
        .acks = tcp->flags >> 4 & 1,
        .has_options = tcp->header_length > 20,
    };
    u64 size = tcp->header_length;
    if (size == 20 || (size == 32 && oko_u32(oko_at_known(packet, packet->transport + 20, 4), 0) == PLAIN_TIMESTAMP)) {
        return;
    }
    struct oko_tcp_options options;
    oko_parse_tcp_options(packet, tcp, &options);
    segment->offers = options.has_window_scale * SIDE_SCALES | options.sack_permitted * SIDE_SACKS;
    segment->scale = oko_min(options.window_scale, MAX_SCALE);
    if (options.sack_blocks && after(options.sack_right, segment->ack)) {
        segment->sack = options.sack_right;
    }
}

/* Takes a side's numbers and options from its SYN. */
OKO_INLINE void start_side(struct side *side, const struct segment *syn)
{
    side->end = side->max_end = syn->end;
    side->max_window = syn->window ? syn->window : 1;
    if (syn->has_options) {
        side->scale = syn->scale;
        side->flags = (side->flags & SIDE_LIBERAL) | syn->offers;
    }
}

OKO_INLINE void clear_side(struct side *side)
{
    side->end = side->max_end = side->max_window = side->max_ack = side->scale = 0;
    side->flags &= SIDE_LIBERAL;
}

/* Takes a side's numbers from a segment in midstream. */
OKO_INLINE void join_side(struct side *side, const struct segment *segment)
{
    u32 window = (u32)segment->window << (side->scale & 15);
    side->end = segment->end;
    side->max_window = window ? window : 1;
    side->max_end = segment->end + side->max_window;
}

OKO_INLINE void heed_sack_only_if_agreed(const struct visit *visit, struct segment *segment)
{
    if (!(visit->receiver->flags & SIDE_SACKS)) {
        segment->sack = segment->ack;
    }
}

/* Changes nothing. */
OKO_INLINE enum fit fit_of(const struct visit *visit, const struct segment *segment)
{
    const struct side *sender = visit->sender, *receiver = visit->receiver;
    if (after(segment->sack, receiver->end)) {
        return OUTSIDE;
    }
    u32 lag = sender->max_window > ACK_LAG ? sender->max_window : ACK_LAG;
    int recent = !after(receiver->end - lag, segment->sack)
        && (!receiver->max_window || !after(sender->end - receiver->max_window, segment->end));
    if (after(segment->sequence, sender->max_end)) {
        return recent && receiver->max_window && segment->end - sender->max_end + 1 <= receiver->max_window
            ? OVERSHOOTS : OUTSIDE;
    }
    return recent ? FITS : STALE;
}

OKO_INLINE void count_repeats(const struct visit *visit, const struct segment *segment)
{
    struct last_segment *last = &visit->connection->last;
    if ((last->reply ^ visit->reply) | (last->sequence ^ segment->sequence) | (last->ack ^ segment->ack)
        | (last->end ^ segment->end) | (last->window ^ segment->window)) {
        last->sequence = segment->sequence;
        last->ack = segment->ack;
        last->end = segment->end;
        last->window = segment->window;
        last->repeats = 0;
    } else {
        last->repeats++;
    }
}

/* Moves both windows on by a segment that fits. */
OKO_INLINE void slide(const struct visit *visit, const struct segment *segment)
{
    struct side *sender = visit->sender, *receiver = visit->receiver;
    u32 window = is_syn(segment) ? segment->window : (u32)segment->window << (sender->scale & 15);
    u32 offered = window + (segment->sack - segment->ack);
    if (sender->max_window < offered) {
        sender->max_window = offered;
    }
    if (after(segment->end, sender->end)) {
        sender->end = segment->end;
        set_flag(sender, SIDE_UNACKNOWLEDGED);
    }
    if (segment->acks && (!(sender->flags & SIDE_HAS_ACKED) || after(segment->ack, sender->max_ack))) {
        sender->max_ack = segment->ack;
        set_flag(sender, SIDE_HAS_ACKED);
    }
    if (receiver->max_window && after(segment->end, sender->max_end)) {
        receiver->max_window += segment->end - sender->max_end;
    }
    if (!after(receiver->max_end, segment->sack + window)) {
        /* A closed window still takes a probe of one byte. */
        receiver->max_end = segment->sack + (window ? window : 1);
    }
    if (segment->ack == receiver->end) {
        clear_flag(receiver, SIDE_UNACKNOWLEDGED);
    }
    if (segment->kind == KIND_ACK) {
        count_repeats(visit, segment);
    }
}
