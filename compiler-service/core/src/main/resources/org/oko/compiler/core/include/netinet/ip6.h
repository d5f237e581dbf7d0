/* The IPv6 header and its extensions, under the names of RFC 3542. */
#pragma once

#include <netinet/in.h>

struct ip6_hdr {
    union { uint32_t ip6_flow; uint8_t ip6_vfc; };
    uint16_t ip6_plen;
    uint8_t ip6_nxt;
    union { uint8_t ip6_hlim, ip6_hops; };
    struct in6_addr ip6_src, ip6_dst;
};

struct ip6_ext { uint8_t ip6e_nxt, ip6e_len; };
struct ip6_frag { uint8_t ip6f_nxt, ip6f_reserved; uint16_t ip6f_offlg; uint32_t ip6f_ident; };

/* In network byte order, like the field. */
#define IP6F_OFF_MASK 0xf8ff
#define IP6F_MORE_FRAG 0x0100
