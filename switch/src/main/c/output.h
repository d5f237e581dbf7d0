/* Rules only collect ports. The frame leaves once the last table is done, and by each port once. */
#pragma once
#include "host.h"

enum { SEVERAL = -1U };
/* Stations are aged in ticks of 2^30 nanoseconds. */
enum { TICK_BITS = 30, AGE_TICKS = 300000000000L >> TICK_BITS, PORT_BITS = 11 };

#define GOLDEN 0x9e3779b97f4a7c15UL
#define LINK_LOCAL_GROUPS 0x0180c2000000UL
#define GROUP_BIT (1UL << 40)

INLINE u64 *word_of(u64 *ports, u64 port)
{
    return &ports[index_of(port) / 64];
}

INLINE u64 bit_of(u64 port)
{
    return 1UL << (port - 1) % 64;
}

INLINE int is_port(u64 port)
{
    return port - 1 < MAX_PORTS;
}

FUNCTION spell_out(struct scratch *cpu)
{
    if (cpu->output != SEVERAL) {
        for (int word = 0; word < PORT_WORDS; word++) {
            SHARED(cpu->outputs[word]) = 0;
        }
        if (cpu->output) {
            *word_of(cpu->outputs, cpu->output) = bit_of(cpu->output);
        }
        cpu->output = SEVERAL;
    }
    return 0;
}

INLINE void add_output(struct scratch *cpu, u64 port)
{
    if (!cpu->output) {
        cpu->output = port;
    } else if (cpu->output != port) {
        spell_out(cpu);
        *word_of(cpu->outputs, port) |= bit_of(port);
    }
}

FUNCTION output(struct scratch *cpu, u64 port)
{
    if (port != cpu->event.in_port) {
        add_output(cpu, port);
    }
    return 0;
}

FUNCTION output_back(struct scratch *cpu)
{
    if (is_port(cpu->event.in_port)) {
        add_output(cpu, cpu->event.in_port);
    }
    return 0;
}

FUNCTION flood(struct scratch *cpu)
{
    u64 from = cpu->event.in_port;
    if (control.highest_port <= 2 && from - 1 < 2) {
        add_output(cpu, 3 - from);
        return 0;
    }
    spell_out(cpu);
    u64 *word = word_of(cpu->outputs, from);
    u64 unwanted = hide(is_port(from) ? bit_of(from) & ~*word : 0);
    for (int i = 0; i < PORT_WORDS; i++) {
        cpu->outputs[i] |= control.present[i];
    }
    *word &= ~unwanted;
    return 0;
}

/* A learning bridge. A station has one entry, which a newer one may take: forgetting only costs a flood. */
FUNCTION bridge(struct scratch *cpu)
{
    u64 tick = bpf_coarse_time() >> TICK_BITS, vlan = (cpu->key[TRANSPORT] & 0xfff) << 48;
    u64 name = cpu->key[ETH_SRC] << 16 >> 16 | vlan;
    __typeof__(control.stations[0]) *station = &control.stations[name * GOLDEN >> (64 - STATION_BITS)];
    u64 place = tick << PORT_BITS | cpu->event.in_port;
    if (!(name & GROUP_BIT) && is_port(cpu->event.in_port) && station->name != (name ^ place * GOLDEN)) {
        station->name = name ^ place * GOLDEN;
        station->place = place;
    }
    name = cpu->key[ETH_DST] << 16 >> 16;
    if ((name ^ LINK_LOCAL_GROUPS) <= 15) {
        return 0;
    }
    name |= vlan;
    station = &control.stations[name * GOLDEN >> (64 - STATION_BITS)];
    place = SHARED(station->place);
    u64 port = place & ((1 << PORT_BITS) - 1);
    if (station->name == (name ^ place * GOLDEN) && port && (long)(tick - (place >> PORT_BITS)) <= AGE_TICKS
            && control.devices[index_of(port)]) {
        return output(cpu, port);
    }
    return flood(cpu);
}

FUNCTION normal(struct scratch *cpu)
{
    return SETTING(learns) ? bridge(cpu) : flood(cpu);
}
