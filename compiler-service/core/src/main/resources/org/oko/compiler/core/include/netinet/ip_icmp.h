/* The ICMP header (RFC 792), under its Linux names. */
#pragma once

#include <netinet/ip.h>

struct icmphdr {
    uint8_t type, code;
    uint16_t checksum;
    union {
        struct { uint16_t id, sequence; } echo;
        struct { uint16_t reserved, mtu; } frag;
        uint32_t gateway;
    } un;
};

#define ICMP_ECHOREPLY 0
#define ICMP_DEST_UNREACH 3
#define ICMP_REDIRECT 5
#define ICMP_ECHO 8
#define ICMP_TIME_EXCEEDED 11
#define ICMP_PARAMETERPROB 12

#define ICMP_PORT_UNREACH 3
#define ICMP_FRAG_NEEDED 4
