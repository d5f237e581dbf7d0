/*
 * What is kept for a connection. Every statistic only grows (modulo its size), so an interval is the difference of
 * two records: a lost record loses detail but no counts, and a polled table serves as well as pushed records.
 * Times without a unit in their name are in ticks of 1,024 ns.
 */
#pragma once

#include "guarded.h"

#define TICK_SHIFT 10
#define MILLISECOND 977
/* About 18 minutes. Longer pauses count as this long, so that sums of ticks stay within 32 bits. */
#define LONGEST_PAUSE 0x3fffffff
/* Just under the shortest retransmission timeout in common use. */
#define SHORTEST_TIMEOUT (190 * MILLISECOND)
/* A packet that comes again later than this is no copy: a stack with a slow clock may have repeated itself. */
#define LATEST_COPY (100 * MILLISECOND)

/* The two ends in a fixed order, so that both directions find one entry. */
struct key {
    oko_ip address_a, address_b;
    u16 port_a, port_b;
    u16 vlan, inner_vlan;
};

/* The cheap counters of one end, and of the data that it sends. */
struct side {
    u64 bytes;              /* each byte once */
    u64 waited;             /* the time in which the connection waited for this end */
    u32 segments;           /* of new data; an offloaded packet counts as what it is on the wire */
    u32 retransmissions, reordered;
    u32 lost_before;        /* retransmissions whose originals never came by */
    u32 copies;             /* packets that came by again, and were ignored */
    u32 zero_windows;       /* times that the other end closed its window */
    u32 first, next, acked; /* sequence numbers */
    u32 window;             /* the other end's */
    u32 missing;            /* bytes skipped and not yet seen or acknowledged */
    u32 hole_start, hole_end, hole_time;
    u32 syn_time, syn_stamp;
    u32 rtt_floor;          /* the shortest round trip from the switch to this end, or 0 */
    u32 active_at;          /* when data was last sent, under way or held back */
    u32 last_print, earlier_print, printed_at, last_stamp, last_id; /* of its latest packets */
    u32 doubted;            /* the other end has hinted that something before this is lost */
    u16 id_steps;           /* how far the next IP id may be from the last, or 0 */
    u16 largest;            /* segment, at most the MSS */
    u16 largest_acked;      /* the longest step of the other end's ACKs */
    u8 offers_scale, scale; /* of the windows that this end announces */
    u8 started, has_acked, syn, fin;
    u8 client, id_trust;
    u8 pushes;              /* it marks the ends of its writes */
    u8 spoke;               /* it sent the connection's latest data */
    u8 mid_write;           /* its latest new segment was full, so more should follow */
};

struct connection {
    u64 deadline_ns;
    struct key key;
    u64 first_seen_ns, last_seen_ns;
    u64 due_ns;             /* when the interval ends */
    u64 transfer;
    u64 answer_wait;        /* the server's, from the end of each request to the start of its answer */
    u16 answers[16];        /* by the logarithm of that wait */
    u32 connecting;
    u32 unbooked;           /* the silence so far */
    u32 under_way;          /* how much of it the latest data and a reply need to travel */
    u16 mss;                /* the lower offer, or 0 */
    u16 cut_at;             /* the length of a frame that ended inside its TCP header, or 0 */
    u8 scale_known, scaled;
    u8 refused;             /* 1 by a reset. The controller writes 2 for what the firewall denied */
    u8 opened, closed, chosen, troubled;
    struct side a, b;
};

/* Full tracking of the data that one end sends. */
struct flow {
    u64 flight_area, window_area; /* bytes times ticks, over the busy time */
    u64 delivered;                /* bytes acknowledged */
    u64 far_rtt_sum;              /* from the switch to the receiver and back */
    u64 near_queue_sum;           /* queueing between the sender and the switch */
    u64 echo_rtt_sum;             /* far round trips plus that queueing, by the time stamps that ACKs echo */
    u64 reaction_sum;
    u32 far_samples, near_samples, echo_samples, reactions;
    u32 queued_samples;           /* far samples taken while a queue stood on either side */

    u32 busy;                     /* data was under way; of which: */
    u32 window_full, recovery, growing;
    u32 window_closed;
    u32 idle;                     /* the sender could have sent, and later did; of which: */
    u32 thinking;                 /* after data from the other end */
    u32 blocked;                  /* the sender was repeating itself, or its ACKs were lost, before the switch */
    u32 unexplained;              /* it stopped in the middle of a write, and might have been either idle or blocked */

    u32 short_segments, duplicate_acks, losses, congestion_marks;
    u32 fast_retransmissions, timeout_retransmissions, spurious_retransmissions;
    u32 congestion_window, widest_window;

    u32 waiting;                  /* a pause that is the sender's only if more data follows */
    u32 last_sent, grown_at;
    u32 sacked, recover;          /* sequence numbers */
    u32 timed, timed_at;          /* the byte whose ACK gives the next far sample */
    u32 probe_at, probe_stamp, probe_acked; /* the ACK whose echo gives the next near sample */
    u32 ack_stamp, ack_stamp_at;  /* the receiver's time stamp, and since when */
    u32 anchor_at, anchor_stamp;  /* one packet's arrival and time stamp */
    u32 first_echo, lag_floor, near_queue;
    u32 unqueued_at;              /* when a packet last found the near side free */
    u8 anchored, clock_trusted;
    u8 echoes_acks;               /* old stacks echo only the stamps of data */
    u8 timing, timing_in_doubt, probing, probe_stamped, asked;
    u8 recovering, timed_out, complained, marked;
};

/* Both flows together, when the connection last looked at itself. */
struct trend {
    u32 checked_at, bytes, closed, idle, pace;
};

struct tracked {
    struct connection connection;
    struct flow a, b;
    struct trend trend;
};

struct totals {
    u64 untracked_packets, refused_promotions, lost_records;
    u64 pending, pushed_ns;
    u64 unreported_openings;
    u64 second_ns, openings, changes; /* the records of either kind since that time */
};

/* One TCP packet, and what the counters made of it. */
struct segment {
    u64 now;
    u64 seq, ack, flags, window, payload, option_bytes;
    u64 has_stamp, stamp, echo;
    u64 has_sack, sack_left, sack_right;
    u64 mss, offers_scale, scale;
    u64 from_lower_port;
    u64 cut_at;
    u64 id, labelled;             /* the IPv4 id, or else the IPv6 flow label */
    u64 witnessed;                /* that would show if packets had been lost before the switch */
    u64 excused;                  /* how long a pause such losses explain */
    u64 was_mid_write;
    u64 fresh, repeated;          /* segments of new and of retransmitted data */
};

#define HAS(segment, flag) oko_any((segment)->flags & (flag))

OKO_INLINE u64 path_floor(const struct side *one, const struct side *other)
{
    return (u64)one->rtt_floor + other->rtt_floor;
}
