/* The TCP header (RFC 9293), under its Linux and its BSD names. Bit fields fill a byte from its low end. */
#pragma once

#include <sys/types.h>

typedef uint32_t tcp_seq;

struct tcphdr {
    union { uint16_t source, th_sport; };
    union { uint16_t dest, th_dport; };
    union { tcp_seq seq, th_seq; };
    union { tcp_seq ack_seq, th_ack; };
    union {
        struct { uint8_t res1 : 4, doff : 4, fin : 1, syn : 1, rst : 1, psh : 1, ack : 1, urg : 1, res2 : 2; };
        struct { uint8_t th_x2 : 4, th_off : 4, th_flags; };
    };
    union { uint16_t window, th_win; };
    union { uint16_t check, th_sum; };
    union { uint16_t urg_ptr, th_urp; };
};

#define TH_FIN 0x01
#define TH_SYN 0x02
#define TH_RST 0x04
#define TH_PUSH 0x08
#define TH_ACK 0x10
#define TH_URG 0x20

#define TCPOPT_EOL 0
#define TCPOPT_NOP 1
#define TCPOPT_MAXSEG 2
#define TCPOPT_WINDOW 3
#define TCPOPT_SACK_PERMITTED 4
#define TCPOPT_SACK 5
#define TCPOPT_TIMESTAMP 8
#define TCPOLEN_MAXSEG 4
#define TCPOLEN_WINDOW 3
#define TCPOLEN_SACK_PERMITTED 2
#define TCPOLEN_TIMESTAMP 10
