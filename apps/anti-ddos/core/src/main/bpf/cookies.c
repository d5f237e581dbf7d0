// oko-targets: extended
/* Answers a marked SYN with a cookie, and matches. The window is 0, so the client waits for the server. */
#include "cookie.h"
#include "oko_reject.h"
#include "reply_cap.h"

struct seed {
    u64 first, second;
};

/* From the controller. Only the first one counts, so that a restart of the controller voids no cookie. */
OKO_HASH(seed, u64, struct seed, 1);

OKO_INLINE struct proxy_state *keyed_state(u64 now)
{
    u64 only = 0;
    struct proxy_state *state = read_proxy_state();
    if (state && now - state->last_cookie > SECOND) {
        const struct seed *given = oko_lookup(seed, &only);
        if (given && !state->last_cookie) {
            state->key[0] = given->first;
            state->key[1] = given->second;
        }
        state->last_cookie = now;
    }
    return state;
}

/* The floods that need cookies copy Linux, whose options can be read without a walk through them. */
OKO_INLINE void read_options(const struct oko_packet *packet, const struct oko_tcp *tcp,
                             struct oko_tcp_options *options)
{
    if (tcp->header_length == OPENING_SIZE) {
        const u8 *header = oko_at_known(packet, packet->transport, OPENING_SIZE);
        if (oko_u16(header, 20) == 0x0204 && oko_u32(header, 24) == 0x0402080a
            && oko_u32(header, 36) >> 8 == 0x010303) {
            *options = (struct oko_tcp_options){ .mss = oko_u16(header, 22), .sack_permitted = 1, .has_timestamp = 1,
                .timestamp = oko_u32(header, 28), .has_window_scale = 1, .window_scale = oko_u8(header, 39) };
            return;
        }
    }
    oko_parse_tcp_options(packet, tcp, options);
}

OKO_INLINE void answer(const struct oko_packet *packet, const struct oko_tcp *tcp, const struct listener *listener,
                       const struct proxy_state *state, u64 now)
{
    struct oko_tcp_options options;
    read_options(packet, tcp, &options);
    u64 offers = oko_opaque(offers_of(&options));
    u32 cookie = cookie_of(state, packet, tcp, tcp->sequence, offers, now >> COOKIE_EPOCH_BITS);
    u8 *header = oko_answer_body(OPENING_SIZE);
    oko_put16(header, 0, tcp->destination_port);
    oko_put16(header, 2, tcp->source_port);
    oko_put32(header, 4, cookie);
    oko_put32(header, 8, tcp->sequence + 1);
    oko_put16(header, 12, OPENING_SIZE << 10 | OKO_SYN | OKO_ACK);
    put_opening_options(header, listener->mss, scale_in(offers) == NO_SCALE ? NO_SCALE : listener->scale, offers & 1,
        options.has_timestamp && !listener->declines_stamps, options.mss << 16 | 1, options.timestamp);
    u64 headers = oko_answer_headers(packet, header, OKO_TCP, OPENING_SIZE);
    if (headers) {
        oko_put_raw16(header, 16,
            ~oko_sum(header, OPENING_SIZE, oko_pseudo_header_sum(packet, header, OKO_TCP, OPENING_SIZE)));
        oko_answer(header - headers, headers + OPENING_SIZE);
    }
}

u64 entry(void *frame, u64 length)
{
    struct oko_packet packet;
    struct oko_tcp tcp;
    if (!(oko_metadata() & CHALLENGE) || !oko_parse(&packet, frame, length) || !oko_parse_tcp(&packet, &tcp)) {
        return OKO_NO_MATCH;
    }
    u64 now = oko_now();
    const struct listener *listener = find_listener(packet.destination, tcp.destination_port);
    const struct proxy_state *state = keyed_state(now);
    if (listener && state && !(tcp.flags & (OKO_FIN | OKO_RST)) && !((oko_u8(frame, 0) | oko_u8(frame, 6)) & 1)
        && oko_is_one_host_(packet.version, packet.source) && may_reply(&packet, now)) {
        answer(&packet, &tcp, listener, state, now);
    }
    return OKO_MATCH;
}
