/*
 * Measures TCP connections. It only reads packets, and matches only to have its queued records sent.
 * On several CPUs the two directions of a connection can race, which may cost a sample but nothing else.
 */
#include "tracking.h"
#ifdef OKO_UPSTREAM
#include "one_table.h"
#else
#include "tables.h"
#endif

const char oko_guarded_reads = 1;

/* The options of nearly every packet are a time stamp behind two pads, which need no search. */
OKO_INLINE void read_options(const struct oko_packet *packet, const struct oko_tcp *tcp, struct segment *in)
{
#ifndef OKO_UPSTREAM
    if (tcp->header_length == 20) {
        return;
    }
    if (tcp->header_length == 32 && !(tcp->flags & OKO_SYN)) {
        const u8 *option = oko_at_known(packet, packet->transport + 20, 12);
        if (oko_raw32(option, 0) == oko_htonl(0x0101080a)) {
            in->has_stamp = 1;
            in->stamp = oko_u32(option, 4);
            in->echo = oko_u32(option, 8);
            return;
        }
    }
#endif
    struct oko_tcp_options options;
    oko_parse_tcp_options(packet, tcp, &options);
    in->has_stamp = options.has_timestamp;
    in->stamp = options.timestamp;
    in->echo = options.timestamp_echo;
    in->has_sack = oko_any(options.sack_blocks);
    in->sack_left = options.sack_left;
    in->sack_right = options.sack_right;
    in->mss = options.mss;
    in->offers_scale = options.has_window_scale;
    in->scale = options.window_scale;
}

/* Returns 1 if the packet goes from b to a. Any order does, as long as both directions agree on it. */
OKO_INLINE u64 read_key(const struct oko_packet *packet, const struct oko_tcp *tcp, struct key *key)
{
    const u64 *from = packet->source.words, *to = packet->destination.words;
    u64 difference = oko_select(oko_any(from[1] ^ to[1]), from[1] ^ to[1], from[0] ^ to[0]);
    u64 word = oko_select(oko_any(from[1] ^ to[1]), from[1], from[0]);
    u64 from_b = oko_select(oko_any(difference), oko_any(word & difference & -difference),
                            oko_less(tcp->destination_port, tcp->source_port));
    key->address_a = (oko_ip){ { oko_select(from_b, to[0], from[0]), oko_select(from_b, to[1], from[1]) } };
    key->address_b = (oko_ip){ { oko_select(from_b, from[0], to[0]), oko_select(from_b, from[1], to[1]) } };
    key->port_a = oko_select(from_b, tcp->destination_port, tcp->source_port);
    key->port_b = oko_select(from_b, tcp->source_port, tcp->destination_port);
    key->vlan = oko_select(oko_less(14, packet->ip), oko_u16(packet->frame, 14) & 0xfff, 0);
    key->inner_vlan = oko_select(oko_less(18, packet->ip), oko_u16(packet->frame, 18) & 0xfff, 0);
    return from_b;
}

/* Whether a SYN starts another connection on the ports of this one. */
OKO_INLINE u64 reopens(const struct connection *connection, u64 from_b, const struct segment *in)
{
    if ((in->flags & (OKO_SYN | OKO_ACK)) != OKO_SYN) {
        return 0;
    }
    u64 started = oko_select(from_b, connection->b.started, connection->a.started);
    u64 first = oko_select(from_b, connection->b.first, connection->a.first);
    return connection->closed OR (started AND oko_less(1, since(first, in->seq)));
}

OKO_INLINE void begin(struct connection *connection, const struct key *key, u64 now_ns)
{
    connection->key = *key;
    connection->first_seen_ns = now_ns;
    connection->last_seen_ns = now_ns;
}

/* `full` is null in the first phase. */
OKO_INLINE void observe(struct connection *connection, struct tracked *full, u64 from_b, struct segment *in, u64 now_ns)
{
    u64 elapsed_ns = excess(now_ns, connection->last_seen_ns);
    connection->last_seen_ns += elapsed_ns;
    in->now = LOW32(connection->last_seen_ns >> TICK_SHIFT);
    if (in->flags & OKO_RST) {
        connection->closed = 1;
        return;
    }
    struct side *me = &connection->a, *peer = &connection->b;
    struct flow *flow = full ? &full->a : 0, *reverse = full ? &full->b : 0;
    if (from_b) {
        /* This must stay a branch: the upstream verifier takes no computed offset into a map value. */
        asm volatile("");
        me = &connection->b, peer = &connection->a;
        flow = full ? &full->b : 0, reverse = full ? &full->a : 0;
    }
    if (full) {
        u64 elapsed = oko_min(elapsed_ns >> TICK_SHIFT, LONGEST_PAUSE);
        spend(connection, me, flow, elapsed);
        spend(connection, peer, reverse, elapsed);
    }
    count_data(connection, me, peer, in);
    count_syn(connection, me, peer, in);
    if (full) {
        track_data(me, peer, flow, reverse, in);
        track_ack(connection, me, peer, reverse, in);
    }
    count_ack(connection, me, peer, in);
}

#ifdef OKO_UPSTREAM

OKO_INLINE u64 handle(const struct key *key, u64 from_b, struct segment *in)
{
    struct tracked *full = oko_lookup(tracked, key);
    if (!full || reopens(&full->connection, from_b, in)) {
        if (in->flags & OKO_RST || !(full = admit(key))) {
            return OKO_NO_MATCH;
        }
        begin(&full->connection, key, oko_now());
    }
    observe(&full->connection, full, from_b, in, oko_now());
    return OKO_NO_MATCH;
}

#else

OKO_INLINE u64 has_data(const struct connection *connection)
{
    return connection->a.bytes || connection->b.bytes;
}

/* Ends a connection whose ports a SYN takes over, and says whether it did. */
OKO_INLINE u64 is_superseded(struct connection *connection, struct tracked *full, u64 from_b, const struct segment *in)
{
    if (!reopens(connection, from_b, in)) {
        return 0;
    }
    if (has_data(connection) && !connection->closed) {
        connection->closed = 1;
        report(connection, full, 0);
    }
    return 1;
}

/* Takes the packet into account, and queues a record if one is due. */
OKO_INLINE u64 follow(struct connection *connection, struct tracked *full, const struct settings *config, u64 from_b,
                      struct segment *in, u64 now_ns)
{
    u64 was_closed = connection->closed;
    observe(connection, full, from_b, in, now_ns);
    if (!has_data(connection)) {
        return OKO_NO_MATCH;
    }
    now_ns = connection->last_seen_ns;
    connection->deadline_ns = now_ns + (connection->closed ? config->brief_timeout_ns : config->idle_timeout_ns);

    /* Only the first trouble after some calm intervals is urgent, so that a bad path cannot flood the controller. */
    u64 urgent = 0;
    if (in->repeated || !(in->window || in->flags & (OKO_RST | OKO_FIN))) {
        urgent = !connection->troubled;
        connection->troubled = TROUBLE_MEMORY;
    }
    /* Nobody asks after a closed connection, so a late retransmission must speak for itself. */
    u64 last_word = connection->closed && (!was_closed || in->repeated);
    if (now_ns < connection->due_ns && !urgent && !last_word) {
        return OKO_NO_MATCH;
    }
    if (!urgent && connection->troubled && full) {
        connection->troubled--;
    }
    connection->chosen = is_chosen(&connection->key, config);
    /* An interval of less than a few round trips shows bursts, not what limits them. */
    connection->due_ns = now_ns + oko_max(connection->chosen ? config->chosen_interval_ns : config->interval_ns,
                                          4 * path_floor(&connection->a, &connection->b) << TICK_SHIFT);
    return report(connection, full, urgent);
}

OKO_INLINE u64 deserves_full_tracking(const struct connection *connection, const struct settings *config,
                                      const struct segment *in)
{
    return in->payload && (connection->chosen || connection->troubled
        || connection->a.bytes + connection->b.bytes + in->payload >= config->promote_after_bytes
        || (!has_data(connection) && is_chosen(&connection->key, config)));
}

OKO_INLINE u64 handle(const struct key *key, u64 from_b, struct segment *in)
{
    const struct settings *config = ONLY(settings);
    if (!config) {
        return OKO_NO_MATCH;
    }
    u64 now_ns = oko_now();
    struct tracked *full = oko_lookup(tracked, key);
    if (full && is_superseded(&full->connection, full, from_b, in)) {
        oko_delete(tracked, key);
        full = 0;
    }
    if (!full) {
        struct connection *connection = oko_lookup(counted, key);
        if (!connection || is_superseded(connection, 0, from_b, in)) {
            if (in->flags & OKO_RST || !(connection = admit(key, now_ns + config->brief_timeout_ns))) {
                return OKO_NO_MATCH;
            }
            begin(connection, key, now_ns);
        }
        if (!deserves_full_tracking(connection, config, in) || !(full = promote(key, connection))) {
            return follow(connection, 0, config, from_b, in, now_ns);
        }
    }
    return follow(&full->connection, full, config, from_b, in, now_ns);
}

#endif

u64 entry(void *frame, u64 length)
{
    struct oko_packet packet;
    struct oko_tcp tcp;
    if (!oko_parse(&packet, frame, length) || !oko_parse_tcp(&packet, &tcp)) {
        return OKO_NO_MATCH;
    }
    struct key key;
    u64 from_b = read_key(&packet, &tcp, &key);
    struct segment in = {
        .seq = tcp.sequence, .ack = tcp.acknowledgement, .flags = tcp.flags, .window = tcp.window,
        .payload = tcp.payload_length, .option_bytes = tcp.header_length - 20,
    };
    read_options(&packet, &tcp, &in);
    return handle(&key, from_b, &in);
}
