/* What the controller tells each instance of a program. */
#pragma once

#define OKO_MAX_TCP_OPTIONS 12
#include "oko.h"

#define SECOND 1000000000ULL

/* In seconds. The names are those of the policy's leaves. */
struct timeouts {
    u32 tcp_syn_sent, tcp_syn_received, tcp_established, tcp_fin_wait, tcp_close_wait, tcp_last_ack;
    u32 tcp_time_wait, tcp_closed, tcp_unacknowledged, tcp_retransmitting;
    u32 udp, udp_stream, icmp, other;
};

struct settings {
    u32 stamp;           /* names the rules in force; 0 while they change */
    u8 may_open;         /* the rules let this instance's packets open a connection */
    u8 may_reply;        /* the rules let their destination open one */
    u8 loose;
    u8 log_only;
    u8 fragments;
    u8 extension_headers;
    u8 trace;            /* record passed packets too */
    u8 judges_unanswered; /* every packet of a flow meets the rules until it is answered */
    u8 shares;           /* see sharing.h */
    u8 unused[3];
    u32 pick_up_seconds;
    u32 pick_up_budget;  /* see pick_up.h */
    u32 queue_length, stack_depth; /* see eviction.h */
    u32 address_limit;
    u32 records_per_second;
    u32 rejects_per_second;
    u32 source_rows, seat_rows; /* see meter.c and seats.h */
    struct timeouts timeouts;
};
