/* The ICMPv6 header, under the names of RFC 3542. */
#pragma once

#include <netinet/in.h>

struct icmp6_hdr {
    uint8_t icmp6_type, icmp6_code;
    uint16_t icmp6_cksum;
    union {
        struct { uint16_t icmp6_id, icmp6_seq; };
        uint32_t icmp6_mtu, icmp6_pptr, icmp6_data32[1];
        uint16_t icmp6_data16[2];
        uint8_t icmp6_data8[4];
    };
};

#define ICMP6_DST_UNREACH 1
#define ICMP6_PACKET_TOO_BIG 2
#define ICMP6_TIME_EXCEEDED 3
#define ICMP6_PARAM_PROB 4
#define ICMP6_ECHO_REQUEST 128
#define ICMP6_ECHO_REPLY 129
#define ND_ROUTER_SOLICIT 133
#define ND_ROUTER_ADVERT 134
#define ND_NEIGHBOR_SOLICIT 135
#define ND_NEIGHBOR_ADVERT 136
#define ND_REDIRECT 137
