/* The IPv4 header (RFC 791), under its Linux and its BSD names. Bit fields fill a byte from its low end. */
#pragma once

#include <netinet/in.h>

#define IPVERSION 4
#define IP_MAXPACKET 65535
#define IP_RF 0x8000
#define IP_DF 0x4000
#define IP_MF 0x2000
#define IP_OFFMASK 0x1fff

struct iphdr {
    uint8_t ihl : 4, version : 4, tos;
    uint16_t tot_len, id, frag_off;
    uint8_t ttl, protocol;
    uint16_t check;
    uint32_t saddr, daddr;
};

struct ip {
    uint8_t ip_hl : 4, ip_v : 4, ip_tos;
    uint16_t ip_len, ip_id, ip_off;
    uint8_t ip_ttl, ip_p;
    uint16_t ip_sum;
    struct in_addr ip_src, ip_dst;
};
