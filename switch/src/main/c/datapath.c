/*
 * The part of the kernel datapath that does not depend on the rules. The agent links these functions into the programs
 * that it generates:
 *
 *   from_port ─► receive ─► tables ─► send
 *                             └─► run_stages ─► a stage's tables ─► filter programs ─► take_draft
 *                                     └─► serve_tenants ─┘
 */
#include "edit.h"
#include "hold.h"
#include "layout.h"
#include "send.h"
#include "siphash.h"
#include "stages.h"
#include "tenants.h"

INLINE void enter(void *context, u32 port, u64 origin, u64 now)
{
    struct scratch *cpu = of_this_cpu(&cpus);
    if (!cpu) {
        return;
    }
    u32 plan = SHARED(control.current_plan);
    cpu->plan = plan;
    cpu->event.in_port = port;
    cpu->origin = origin;
    cpu->now = now;
    cpu->prefix_turn = 0;
    if (plan) {
        JUMP(context, TABLES_SLOT + 1);
    } else {
        JUMP(context, TABLES_SLOT);
    }
}

/* The program on a port. Tables are gone only when the switch is, so it then acts as if it were gone too. */
FUNCTION from_port(void *context)
{
    if (HOST_MODE) {
        struct socket_buffer *buffer = context;
        if (buffer->tc_index == OUR_OWN && (SETTING(port) == HOST || buffer->mark == OUR_OWN)) {
            buffer->tc_index = 0;
            if (SETTING(port) == WIRE) {
                buffer->mark = 0;
            }
            return TC_CONTINUE;
        }
        if (trial_is_over()) {
            return TC_CONTINUE;
        }
    }
    enter(context, SETTING(port), FROM_PORT, 0);
    return AT_XDP ? XDP_DROP : TC_CONTINUE;
}

FUNCTION from_agent(void *context)
{
    if (!AT_XDP) {
        if (SHARED(control.injected.origin) == AGENT_TO_INGRESS) {
            return bpf_clone_redirect(context, control.devices[index_of(control.injected.in_port)], TO_INGRESS);
        }
    }
    enter(context, control.injected.in_port, control.injected.origin, control.injected.now);
    return 0;
}

/* Counts and reads the frame. Returns whether the tables are to decide where it goes. */
FUNCTION receive(void *context, struct scratch *cpu)
{
    cpu->output = 0;
    cpu->copied = 0;
    cpu->answer_length = 0;
    cpu->edit = IN_BUFFER;
    cpu->event.length = length_of(context);
    if (cpu->origin == FROM_PORT) {
        count(&cpu->ports[index_of(cpu->event.in_port)].received, cpu);
    }
    u64 reach = plan_of(cpu)->reach;
    if (copy(context, cpu, reach < USUAL_REACH ? USUAL_REACH : reach) || read_key(context, cpu)) {
        cpu->losses[FRAME_UNREADABLE]++;
        return 0;
    }
    if (SHARED(cpu->origin) == AGENT_TO_NORMAL || (HOST_MODE && is_agents(cpu))) {
        normal(cpu);
        return 0;
    }
    return 1;
}
