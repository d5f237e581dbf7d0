/* The memory that the fixed code, the generated code and the agent share. layout.h hands its offsets to the agent. */
#pragma once
#include "linux.h"

enum {
    MAX_PORTS = 1024, PORT_WORDS = MAX_PORTS / 64,
    MAX_STAGES = 1024, STAGE_WORDS = MAX_STAGES / 64,
    MAX_CONTROLLERS = 16,
    MAX_MAPS = 64,
    /* Programs see the true length of a longer frame, and this much of it. */
    MAX_FRAME = 0xffff,
    /* Rules and programs each take one counter. */
    COUNTER_SLOTS = 1 << 18,
    STATION_BITS = 12,
    AWAITED_BITS = 12,
    VLANS = 4096, OWNER_STEP_BITS = 14, OWNER_STEPS = 1 << OWNER_STEP_BITS,
    /* The ports whose counters an agent of format 1 kept. */
    EARLY_PORTS = 32,
    /* As in Draft.java. */
    MAX_SCRATCH = 4096, SCRATCH_LINE = 64, MAX_SENT = 2048, MIN_FRAME = 60,
    /*
     * The array of programs has the editor, the filter programs by their ids, the tables of each plan, the dispatcher
     * for a switch with tenants, and stages.
     */
    EDITOR_SLOT = 0, TABLES_SLOT = 1 << 16, TENANTS_SLOT = TABLES_SLOT + 2, FIRST_STAGE_SLOT,
};

/* Frames from the agent go nowhere: it is told which ports they are for. */
enum origin { FROM_PORT, AGENT_TO_TABLES, AGENT_TO_NORMAL, AGENT_TO_INGRESS };
enum event { PACKET_IN, MAPS_MARKED, PRINT, TO_HOLD, TO_SEND, TO_JUDGE };
enum loss { RING_BUFFER_FULL, TOO_MANY_PROGRAMS, FRAME_UNREADABLE, FRAGMENTS_OVER_RATE, EDIT_REFUSED };
/* A replacement stays in the scratch block until the frame leaves. A packet whose edit failed goes nowhere. */
enum edit { IN_BUFFER, REPLACED, SPOILED };
/* What a filter program or a stage did. A stage that passes a packet says MATCHED. */
enum verdict { STOPPED, MATCHED, NOT_RUN };

struct counter { u64 packets, bytes; };
struct port_counters { struct counter received, sent; };
/* A record for the agent. It lies just before its frame, so that both are sent as one. */
struct event_header { u32 kind, in_port; u64 length, subject, metadata; };

/*
 * Each CPU's block: the packet at hand, and that CPU's share of every counter. It is pinned, so counters must keep
 * their places. The verifier does not track what such memory holds, so keeping state here also keeps its work small.
 */
struct scratch {
    u64 verdict;
    /* The time, or 0 if nothing has asked for it since the packet came. */
    u64 now;
    u32 plan;
    /* No port, the one port that the frame is for, or SEVERAL for those in `outputs`. */
    u32 output;
    u32 copied;
    u32 transport;
    u64 origin;
    u64 stages_left;
    u64 temporary[11];
    /* In its lowest bit, which slot of each prefix map the packet searches. 0 until its first search. */
    u64 prefix_turn;
    u64 key[10];
    u64 losses[7];
    /* The stages and programs that the packet has met, where that is counted, and whether it is to arrive anew. */
    u64 jumps, comes_again;
    /* The parts of its scratch memory that the running program wants sent. A size of 0 is none. */
    struct { u16 answer_start, answer_size, edit_start, edit_size; } asked;
    u32 asked_to_replace;
    /* Where the transport header is in Linux's buffer, whatever has replaced the copy. */
    u32 buffer_transport;
    /* What the programs that matched have made of the packet. */
    u32 answer_length, edit;
    struct port_counters early_ports[EARLY_PORTS + 2];
    struct { u64 lookups, misses; } tables[256];
    u8 printed[160];
    struct event_header event;
    u8 frame[MAX_FRAME + 1];
    union {
        /* The verifier wants room for an instruction's offset on top of the last byte's. No program reads there. */
        u8 margin[(1 << 15) + 1024];
        struct {
            u64 stage_word;
            u64 selected[STAGE_WORDS];
            u64 outputs[PORT_WORDS];
            struct port_counters ports[MAX_PORTS];
            /* Set whenever a program has something sent. */
            u64 drafted;
        };
    };
    /* For each of a program's maps, a sketch's answer or a key. */
    u8 results[MAX_MAPS][512];
    struct counter counters[COUNTER_SLOTS];
};

/* Each CPU's room for programs that answer. The margins are for the verifier, which knows less than ours. */
struct draft {
    u8 margin_before[MAX_SCRATCH], memory[MAX_SCRATCH], margin_after[2 * MAX_SCRATCH];
    struct event_header event;
    u8 answer[2 * MAX_SCRATCH];
};

/* A tenant goes by the id of its stage, from 1. Its slot is 0 while the stage is skipped. */
struct tenant { u32 slot, reach, home_port; u16 guaranteed, greatest; u64 bytes_a_second; };

/* Whose each port, VLAN and address is, or 0. */
struct owners {
    /* Half the number of steps, which is a power of 2. */
    u32 stride;
    u16 of_port[MAX_PORTS], of_vlan[VLANS];
    struct tenant tenants[MAX_STAGES];
    /* The addresses at which the owner changes, ascending from ::, with IPv4 mapped. */
    struct step { u64 high, low, tenant; } steps[OWNER_STEPS];
};

/* What a tenant has used of one CPU, and what it may still use. */
struct share {
    u64 packets;
    /* Whether a bucket is empty, and for how many more packets each one is timed. */
    u32 overdrawn, watched;
    /* The buckets of the guarantee and of the greatest share, and when each was last filled. */
    long tokens, allowance;
    u64 tokens_filled, allowance_filled;
    u64 nanos, over_share, sent_bytes, over_send_rate, out_of_bounds;
};

/* Each CPU's accounts of tenants. */
struct meter {
    u64 dice;
    /* The last packet's tenant, whether there has been another, and until when the CPU counts as shared for that. */
    u32 last, mixed;
    u64 shared_until;
    /* Whether the packet at hand is in the sample. Who pays for the time that runs, or 0, and for how many packets. */
    u32 sampled;
    u16 payer, weight;
    u64 started, ended;
    /* The CPU's buckets, and how far their surplus has put the guarantees' clock ahead. */
    long spare, reserve;
    u64 spare_filled, reserve_filled, advance;
    /* The packet as it was when it entered a tenant's stage. */
    struct { u64 key[10], tags; u32 length, answer_length; } before;
    struct share shares[MAX_STAGES];
};

/* Which stages a packet meets. A commit writes the plan that is not in use, and then makes it the current one. */
struct plan {
    /* How many bytes of a frame the programs can read. */
    u32 reach;
    u32 words;
    /* The slot of the program that adds the stages that see only some packets, or 0. */
    u32 selector;
    u16 has_tenants, is_metered;
    /* A bit for each stage that sees all packets, and each stage's slot, by its place in the order. */
    u64 always[STAGE_WORDS];
    u32 slots[MAX_STAGES];
    struct owners owners;
};

/* The agent's connection to a controller. An IPv4 address is in the second word. */
struct connection {
    u64 local[2], remote[2], next_hop[2];
    /* The Ethernet type, or 0 for no connection. */
    u32 type;
    u32 ports;
};

/* What one agent tells its programs. */
struct control {
    u32 current_plan;
    u32 highest_port;
    /* When a trial of host mode ends, on the monotonic clock, or 0. */
    u64 trial_ends;
    struct { u64 in_port, origin, now, answer_of, outputs[PORT_WORDS]; } injected;
    u64 present[PORT_WORDS];
    /* Each port's interface, or 0. Here and in sets of ports, port n is at n - 1. */
    u32 devices[MAX_PORTS];
    struct connection connections[MAX_CONTROLLERS];
    struct plan plans[2];
    /* The place is the tick and the port. The name is mixed with it, so an entry that two CPUs tore matches nobody. */
    struct { u64 name, place; } stations[1 << STATION_BITS];
    /* For hold.h: what first and later fragments have used of their rates; by their addresses, how long some wait. */
    u64 hold_turns[2];
    u32 awaited_until[1 << AWAITED_BITS];
    /* For each tenant, the time by which what its programs have sent is paid for. */
    u64 sent_until[MAX_STAGES];
};

extern struct control control;
extern char cpus, drafts, meters, programs, ring, groups;

#define AT_XDP SETTING(at_xdp)
#define HOST_MODE SETTING(host_mode)
#define DROP (AT_XDP ? XDP_DROP : TC_DROP)

INLINE void *of_this_cpu(void *map)
{
    u32 processor = bpf_processor();
    return bpf_map_lookup(map, &processor);
}

INLINE u64 index_of(u64 port)
{
    return hide(port - 1) % MAX_PORTS;
}

INLINE void count(struct counter *counter, const struct scratch *cpu)
{
    counter->packets++;
    counter->bytes += cpu->event.length;
}

INLINE struct plan *plan_of(const struct scratch *cpu)
{
    return &control.plans[hide(cpu->plan) & 1];
}

/* Goes on in another program. With a constant slot the kernel makes that a direct jump, which needs no retpoline. */
#define JUMP(context, slot) asm volatile("r1 = %0; r2 = programs ll; r3 = %1; call 12" \
    :: "r"(context), "i"(slot) : "r0", "r1", "r2", "r3", "r4", "r5", "memory")
