/* Hands the agent the numbers of memory.h, so that they are written only there. Each becomes a symbol. */
#pragma once
#include "memory.h"

#define EXPORT(name, value) const u32 JOIN(exported_, __COUNTER__) asm(name) = value
#define JOIN(one, other) PASTE(one, other)
#define PASTE(one, other) one##other
#define NUMBER(name) EXPORT(#name, name)
#define SIZE(type) EXPORT("sizeof." #type, sizeof(struct type))
#define FIELD(type, field) EXPORT(#type "." #field, __builtin_offsetof(struct type, field))

NUMBER(MAX_PORTS); NUMBER(MAX_STAGES); NUMBER(MAX_CONTROLLERS); NUMBER(MAX_FRAME); NUMBER(COUNTER_SLOTS);
NUMBER(EARLY_PORTS); NUMBER(TABLES_SLOT); NUMBER(FIRST_STAGE_SLOT);
NUMBER(STOPPED); NUMBER(MATCHED); NUMBER(NOT_RUN);
NUMBER(AGENT_TO_TABLES); NUMBER(AGENT_TO_NORMAL);
NUMBER(PACKET_IN); NUMBER(MAPS_MARKED); NUMBER(PRINT);
NUMBER(RING_BUFFER_FULL); NUMBER(TOO_MANY_PROGRAMS); NUMBER(FRAME_UNREADABLE);
NUMBER(AGENT_TO_INGRESS); NUMBER(TO_HOLD); NUMBER(FRAGMENTS_OVER_RATE);
NUMBER(EDITOR_SLOT); NUMBER(TO_SEND); NUMBER(EDIT_REFUSED);

SIZE(scratch); SIZE(draft); SIZE(counter); SIZE(port_counters);
FIELD(scratch, verdict); FIELD(scratch, now); FIELD(scratch, output); FIELD(scratch, temporary); FIELD(scratch, key);
FIELD(scratch, losses); FIELD(scratch, early_ports); FIELD(scratch, tables); FIELD(scratch, printed);
FIELD(scratch, event); FIELD(scratch, event.in_port); FIELD(scratch, event.length); FIELD(scratch, event.subject);
FIELD(scratch, event.metadata); FIELD(scratch, frame); FIELD(scratch, ports); FIELD(scratch, results);
FIELD(scratch, counters); FIELD(scratch, prefix_turn); FIELD(scratch, asked);

SIZE(control); SIZE(plan); SIZE(connection);
FIELD(control, current_plan); FIELD(control, highest_port); FIELD(control, trial_ends);
FIELD(control, injected.in_port); FIELD(control, injected.origin); FIELD(control, injected.now);
FIELD(control, injected.outputs); FIELD(control, present); FIELD(control, devices); FIELD(control, connections);
FIELD(control, plans);
FIELD(plan, reach); FIELD(plan, words); FIELD(plan, selector); FIELD(plan, always); FIELD(plan, slots);
FIELD(plan, has_tenants); FIELD(plan, is_metered); FIELD(plan, owners);
NUMBER(TO_JUDGE); FIELD(scratch, jumps); FIELD(control, injected.answer_of);
NUMBER(TENANTS_SLOT); NUMBER(VLANS); SIZE(tenant); SIZE(step); SIZE(meter); SIZE(share);
FIELD(owners, stride); FIELD(owners, of_port); FIELD(owners, of_vlan); FIELD(owners, tenants); FIELD(owners, steps);
FIELD(tenant, slot); FIELD(tenant, reach); FIELD(tenant, home_port); FIELD(tenant, guaranteed);
FIELD(tenant, greatest); FIELD(tenant, bytes_a_second);
FIELD(meter, shares); FIELD(share, packets); FIELD(share, nanos); FIELD(share, over_share); FIELD(share, sent_bytes);
FIELD(share, over_send_rate); FIELD(share, out_of_bounds);
FIELD(connection, local); FIELD(connection, remote); FIELD(connection, next_hop); FIELD(connection, type);
FIELD(connection, ports);
