/* The UDP header (RFC 768), under its Linux and its BSD names. */
#pragma once

#include <sys/types.h>

struct udphdr {
    union { uint16_t source, uh_sport; };
    union { uint16_t dest, uh_dport; };
    union { uint16_t len, uh_ulen; };
    union { uint16_t check, uh_sum; };
};
