/*
 * The p0f fingerprint of a SYN or SYN+ACK:
 *
 *     struct oko_packet packet;
 *     struct oko_tcp tcp;
 *     struct oko_p0f syn;
 *     if (oko_parse(&packet, frame, length) && oko_parse_tcp(&packet, &tcp) && oko_p0f(&packet, &tcp, &syn)) ...
 */
#pragma once

#include "oko.h"

/* How many options are read, up to p0f's 24. A smaller number, defined before the include, makes a smaller program. */
#ifndef OKO_P0F_OPTIONS
#define OKO_P0F_OPTIONS 24
#endif

enum {
    OKO_P0F_DONT_FRAGMENT = 1 << 0,    /* df */
    OKO_P0F_ID_WITH_DF = 1 << 1,       /* id+ */
    OKO_P0F_ZERO_ID = 1 << 2,          /* id- */
    OKO_P0F_ECN = 1 << 3,              /* ecn */
    OKO_P0F_RESERVED_BIT = 1 << 4,     /* 0+ */
    OKO_P0F_FLOW_LABEL = 1 << 5,       /* flow */
    OKO_P0F_ZERO_SEQUENCE = 1 << 6,    /* seq- */
    OKO_P0F_STRAY_ACK = 1 << 7,        /* ack+ */
    OKO_P0F_ZERO_ACK = 1 << 8,         /* ack- */
    OKO_P0F_STRAY_URGENT = 1 << 9,     /* uptr+ */
    OKO_P0F_URGENT = 1 << 10,          /* urgf+ */
    OKO_P0F_PUSH = 1 << 11,            /* pushf+ */
    OKO_P0F_ZERO_TIMESTAMP = 1 << 12,  /* ts1- */
    OKO_P0F_TIMESTAMP_ECHO = 1 << 13,  /* ts2+ */
    OKO_P0F_DATA_AFTER_EOL = 1 << 14,  /* opt+ */
    OKO_P0F_EXCESSIVE_SCALE = 1 << 15, /* exws */
    OKO_P0F_BAD_OPTIONS = 1 << 16,     /* bad; also when there are more options than OKO_P0F_OPTIONS */
};

/* Values of window_multiple. */
#define OKO_P0F_MSS_TIMES(n) (n)
#define OKO_P0F_MTU_TIMES(n) (1024 + (n))

struct oko_p0f {
    u64 syn_ack;
    u64 version, ttl, ip_options;
    u64 mss, window, scale;
    u64 window_multiple; /* 0 if p0f prints the window as a number */
    u64 option_count;
    u64 layout[3];       /* the option kinds, a byte each, with the last one in the lowest byte of layout[0] */
    u64 padding;         /* the N of eol+N */
    u64 quirks;
    u64 has_payload;
    u64 has_timestamp;   /* with a value other than 0 */
};

OKO_INLINE u64 oko_p0f_ip_quirks_(const struct oko_packet *packet)
{
    const u8 *ip = oko_at_known(packet, packet->ip, 8);
    u64 df = oko_u8(ip, 6) >> 6 & 1, has_id = oko_any(oko_raw16(ip, 4));
    u64 four = df * OKO_P0F_DONT_FRAGMENT | (df & has_id) * OKO_P0F_ID_WITH_DF | ((df | has_id) ^ 1) * OKO_P0F_ZERO_ID
        | (oko_u8(ip, 6) >> 7) * OKO_P0F_RESERVED_BIT | oko_any(oko_u8(ip, 1) & 3) * OKO_P0F_ECN;
    u64 six = oko_any(oko_u32(ip, 0) & 0xfffff) * OKO_P0F_FLOW_LABEL | oko_any(oko_u8(ip, 1) & 0x30) * OKO_P0F_ECN;
    return oko_select(oko_equal(packet->version, 4), four, six);
}

OKO_INLINE u64 oko_p0f_tcp_quirks_(const struct oko_packet *packet, const struct oko_tcp *tcp, u64 syn_ack)
{
    const u8 *header = oko_at_known(packet, packet->transport, 20);
    u64 urgent = tcp->flags >> 5 & 1;
    return oko_any((tcp->flags & (OKO_ECE | OKO_CWR)) | (oko_u8(header, 12) & 1)) * OKO_P0F_ECN
        | (oko_any(tcp->sequence) ^ 1) * OKO_P0F_ZERO_SEQUENCE
        /* p0f looks at one bit of a stray acknowledgement number. */
        | (oko_u8(header, 8) & (syn_ack ^ 1)) * OKO_P0F_STRAY_ACK
        | (syn_ack & (oko_any(tcp->acknowledgement) ^ 1)) * OKO_P0F_ZERO_ACK
        | ((urgent ^ 1) & oko_any(oko_raw16(header, 18))) * OKO_P0F_STRAY_URGENT
        | urgent * OKO_P0F_URGENT | (tcp->flags >> 3 & 1) * OKO_P0F_PUSH;
}

/* The eight bytes before `end` in the TCP header, as a number. With `wanted` 0 they come from the fixed header. */
OKO_INLINE u64 oko_p0f_bytes_before_(const struct oko_packet *packet, u64 end, u64 wanted)
{
    return __builtin_bswap64(oko_raw64(oko_at_known(packet, packet->transport + oko_select(wanted, end - 8, 0), 8), 0));
}

/* Takes in the option at `at`, if there is one, and returns where the next starts. */
OKO_INLINE u64 oko_p0f_option_(const struct oko_packet *packet, u64 at, u64 end, struct oko_p0f *syn)
{
    u64 left = end - at, live = oko_any(left), has_size = oko_less(1, left);
    u64 start = oko_p0f_bytes_before_(packet, at + 1 + has_size, live) << 8 * (has_size ^ 1);
    u64 kind = start >> 8 & 255, declared = start & 255;
    /* p0f assumes these sizes, whatever the option says: nop 1, mss 4, ws 3, sok 2, ts 10. */
    u64 fixed = oko_select(oko_less(kind, 5), 0x23410 >> (kind & 7) * 4 & 15, oko_equal(kind, 8) * 10);
    u64 is_fixed = oko_any(fixed), is_eol = oko_equal(kind, 0);
    u64 size = oko_select(is_fixed, fixed, oko_select(is_eol, left, declared));
    u64 in_range = oko_select(oko_equal(kind, 5), oko_less(9, size) & oko_less(size, 35), oko_less(1, size));
    u64 taken = live & oko_less(size, left + 1) & (is_fixed | is_eol | in_range);
    u64 bad = live & ((taken ^ 1) | (oko_less(1, fixed) & oko_any(declared ^ fixed)));

    u64 value = oko_p0f_bytes_before_(packet, at + size, taken);
    u64 is_scale = taken & oko_equal(kind, 3), is_stamp = taken & oko_equal(kind, 8);
    syn->mss = oko_select(taken & oko_equal(kind, 2), value & 0xffff, syn->mss);
    syn->scale = oko_select(is_scale, value & 255, syn->scale);
    syn->has_timestamp = oko_select(is_stamp, oko_any(value >> 32), syn->has_timestamp);
    syn->padding = oko_select(live & is_eol, left - 1, syn->padding);
    syn->quirks |= bad * OKO_P0F_BAD_OPTIONS | (is_scale & oko_less(14, syn->scale)) * OKO_P0F_EXCESSIVE_SCALE
        | (is_stamp & (syn->has_timestamp ^ 1)) * OKO_P0F_ZERO_TIMESTAMP
        | (is_stamp & (syn->syn_ack ^ 1) & oko_any(value << 32)) * OKO_P0F_TIMESTAMP_ECHO;
    syn->option_count += live;
    syn->layout[2] = oko_select(live, syn->layout[2] << 8 | syn->layout[1] >> 56, syn->layout[2]);
    syn->layout[1] = oko_select(live, syn->layout[1] << 8 | syn->layout[0] >> 56, syn->layout[1]);
    syn->layout[0] = oko_select(live, syn->layout[0] << 8 | kind, syn->layout[0]);
    OKO_SETTLE(syn->mss);
    OKO_SETTLE(syn->scale);
    OKO_SETTLE(syn->has_timestamp);
    OKO_SETTLE(syn->padding);
    OKO_SETTLE(syn->quirks);
    OKO_SETTLE(syn->option_count);
    OKO_SETTLE(syn->layout[0]);
    if (OKO_P0F_OPTIONS > 8) {
        OKO_SETTLE(syn->layout[1]);
        OKO_SETTLE(syn->layout[2]);
    } else {
        syn->layout[1] = syn->layout[2] = 0;
    }
    return oko_select(taken, at + size, end);
}

/* Whether any padding byte but the last, which p0f does not notice, is set. */
OKO_INLINE u64 oko_p0f_padding_is_set_(const struct oko_packet *packet, u64 end, u64 padding)
{
    u64 set = 0;
    OKO_LOOP
    for (u64 done = 1; done < 39; done += 8) {
        u64 more = oko_less(done, padding);
#ifndef OKO_UPSTREAM
        if (!more) {
            break;
        }
#endif
        u64 count = oko_min(oko_select(more, padding - done, 1), 8);
        set |= oko_select(more, oko_p0f_bytes_before_(packet, end - done, more) << (64 - 8 * count), 0);
    }
    return oko_any(set);
}

/* Keeps a multiple that was found before; else tries the unit, if it applies. */
OKO_INLINE u64 oko_p0f_try_unit_(u64 found, u64 window, u64 applies, u64 unit, u64 base)
{
#ifndef OKO_UPSTREAM
    if (found || !applies) {
        return found;
    }
#endif
    u64 times = oko_divide(window, unit);
    return oko_select(applies & oko_equal(found, 0) & oko_equal(times * unit, window), base + times, found);
}

OKO_INLINE u64 oko_p0f_window_multiple_(const struct oko_p0f *syn, u64 tcp_header)
{
    u64 mss = oko_max(syn->mss, 100), window = syn->window, six = oko_equal(syn->version, 6);
    u64 headers = 20 + 20 * six + syn->ip_options + tcp_header;
    u64 found = oko_p0f_try_unit_(0, window, 1, mss, OKO_P0F_MSS_TIMES(0));
    found = oko_p0f_try_unit_(found, window, syn->has_timestamp, mss - 12, OKO_P0F_MSS_TIMES(0));
    found = oko_p0f_try_unit_(found, window, 1, 1460, OKO_P0F_MSS_TIMES(0));
    found = oko_p0f_try_unit_(found, window, 1, 1448, OKO_P0F_MSS_TIMES(0));
    found = oko_p0f_try_unit_(found, window, six, 1440, OKO_P0F_MSS_TIMES(0));
    found = oko_p0f_try_unit_(found, window, six, 1428, OKO_P0F_MSS_TIMES(0));
    found = oko_p0f_try_unit_(found, window, 1, mss + 40, OKO_P0F_MTU_TIMES(0));
    found = oko_p0f_try_unit_(found, window, 1, mss + headers, OKO_P0F_MTU_TIMES(0));
    found = oko_p0f_try_unit_(found, window, six, mss + 60, OKO_P0F_MTU_TIMES(0));
    found = oko_p0f_try_unit_(found, window, 1, 1500, OKO_P0F_MTU_TIMES(0));
    return oko_select(oko_any(window) & oko_less(99, syn->mss), found, 0);
}

/* After oko_parse_tcp(). Returns 0 unless the packet is a whole, unfragmented SYN or SYN+ACK. */
OKO_INLINE int oko_p0f(const struct oko_packet *packet, const struct oko_tcp *tcp, struct oko_p0f *syn)
{
    if ((tcp->flags & (OKO_SYN | OKO_RST)) != OKO_SYN || packet->fragment || packet->end > packet->length
        || packet->oversized) {
        return 0;
    }
    *syn = (struct oko_p0f){ .syn_ack = tcp->flags >> 4 & 1, .version = packet->version, .ttl = packet->ttl,
                             .window = tcp->window, .has_payload = oko_any(tcp->payload_length) };
    syn->ip_options = oko_select(oko_equal(packet->version, 4), packet->transport - packet->ip - 20, 0);
    u64 at = 20, end = tcp->header_length;
    OKO_LOOP
    for (int i = 0; i < OKO_P0F_OPTIONS; i++) {
#ifndef OKO_UPSTREAM
        if (at == end) {
            break;
        }
#endif
        at = oko_p0f_option_(packet, at, end, syn);
    }
    syn->quirks |= oko_any(at ^ end) * OKO_P0F_BAD_OPTIONS
        | oko_p0f_padding_is_set_(packet, end, syn->padding) * OKO_P0F_DATA_AFTER_EOL
        | oko_p0f_ip_quirks_(packet) | oko_p0f_tcp_quirks_(packet, tcp, syn->syn_ack);
    syn->window_multiple = oko_p0f_window_multiple_(syn, end);
    return 1;
}
