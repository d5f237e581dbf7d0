/* Addresses, protocol numbers and byte order, under their POSIX names. */
#pragma once

#include <sys/types.h>

typedef uint32_t in_addr_t;
typedef uint16_t in_port_t;

struct in_addr { in_addr_t s_addr; };
struct in6_addr {
    union { uint8_t s6_addr[16]; uint16_t s6_addr16[8]; uint32_t s6_addr32[4]; };
};

#define IPPROTO_IP 0
#define IPPROTO_HOPOPTS 0
#define IPPROTO_ICMP 1
#define IPPROTO_IGMP 2
#define IPPROTO_IPIP 4
#define IPPROTO_TCP 6
#define IPPROTO_UDP 17
#define IPPROTO_IPV6 41
#define IPPROTO_ROUTING 43
#define IPPROTO_FRAGMENT 44
#define IPPROTO_GRE 47
#define IPPROTO_ESP 50
#define IPPROTO_AH 51
#define IPPROTO_ICMPV6 58
#define IPPROTO_NONE 59
#define IPPROTO_DSTOPTS 60
#define IPPROTO_SCTP 132

#define INADDR_ANY 0u
#define INADDR_LOOPBACK 0x7f000001u
#define INADDR_BROADCAST 0xffffffffu

/* As on the host, a program may have brought its own. */
#ifndef ntohs
#define ntohs(x) ((uint16_t)__builtin_bswap16(x))
#endif
#ifndef htons
#define htons(x) ((uint16_t)__builtin_bswap16(x))
#endif
#ifndef ntohl
#define ntohl(x) ((uint32_t)__builtin_bswap32(x))
#endif
#ifndef htonl
#define htonl(x) ((uint32_t)__builtin_bswap32(x))
#endif
