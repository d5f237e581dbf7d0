// oko-targets: extended
/* Answers a marked SYN with a cookie, and matches. */
#include "listeners.h"
#include "oko_cookie.h"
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

OKO_INLINE void answer(const struct oko_packet *packet, const struct oko_tcp *tcp, const struct listener *listener,
                       const struct proxy_state *state, u64 now)
{
    struct oko_tcp_options options;
    oko_parse_syn_options(packet, tcp, &options);
    u64 offers = oko_opaque(oko_offers_of(&options));
    u32 cookie = oko_cookie_of(state->key, packet, tcp, tcp->sequence, offers, now >> OKO_COOKIE_EPOCH_BITS);
    u8 *header = oko_answer_body(OKO_OPENING_SIZE);
    oko_put_cookie(header, tcp, cookie);
    oko_put_opening_options(header, listener->mss, oko_shown_scale(offers, listener->scale), offers & 1,
        options.has_timestamp && !listener->declines_stamps, options.mss << 16 | 1, options.timestamp);
    oko_answer_cookie(packet, header);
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
