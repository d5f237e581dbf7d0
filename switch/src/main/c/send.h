/* Sends the frame out of the ports that the rules have collected, and its answer back. */
#pragma once
#include "buffer.h"
#include "output.h"

/* In host mode, readies a frame to be sent to a port, and returns the flags for that. */
INLINE u64 towards(struct socket_buffer *buffer, u64 port)
{
    buffer->tc_index = OUR_OWN;
    if (port != HOST) {
        return 0;
    }
    buffer->mark = OUR_OWN;
    return TO_INGRESS;
}

/* In host mode a frame just goes on to the other side, unless its buffer is needed or Linux has misread it. */
INLINE int goes_on(const struct scratch *cpu, u64 port)
{
    return HOST_MODE && port != cpu->event.in_port && !cpu->edit && !cpu->answer_length;
}

struct copying { void *context; struct scratch *cpu; };

static long send_copy(u32 index, struct copying *job)
{
    struct scratch *cpu = job->cpu;
    u64 port = hide(index) + 1;
    u32 device = control.devices[index_of(port)];
    if (!device || !(*word_of(cpu->outputs, port) & bit_of(port))) {
        return 0;
    }
    count(&cpu->ports[index_of(port)].sent, cpu);
    if (AT_XDP) {
        return 0;
    }
    if (!HOST_MODE) {
        bpf_clone_redirect(job->context, device, 0);
    } else if (!goes_on(cpu, port)) {
        struct socket_buffer *buffer = job->context;
        u32 mark = buffer->mark;
        bpf_clone_redirect(buffer, device, towards(buffer, port));
        buffer->tc_index = 0;
        buffer->mark = mark;
    }
    return 0;
}

FUNCTION send_copies(void *context, struct scratch *cpu)
{
    struct copying job = { context, cpu };
    bpf_loop(control.highest_port, send_copy, &job, 0);
    if (AT_XDP) {
        /* XDP copies a frame only to all the devices of a map, so there is a map for each set of ports. */
        u32 set = cpu->outputs[0] & control.present[0];
        void *devices = bpf_map_lookup(&groups, &set);
        return devices ? bpf_redirect_map(devices, 0, TO_EVERY_DEVICE) : XDP_DROP;
    }
    u64 other = WIRE + HOST - cpu->event.in_port;
    return goes_on(cpu, other) && cpu->outputs[0] & bit_of(other) ? TC_CONTINUE : TC_DROP;
}

INLINE long send_to(void *context, struct scratch *cpu, u64 port)
{
    u32 device = control.devices[index_of(port)];
    if (!port || !device) {
        return DROP;
    }
    count(&cpu->ports[index_of(port)].sent, cpu);
    if (!HOST_MODE) {
        return bpf_redirect(device, 0);
    }
    return goes_on(cpu, port) ? TC_CONTINUE : bpf_redirect(device, towards(context, port));
}

/* For a frame that cannot have the packet's buffer, as one that outgrows a driver's. It lies behind the event. */
INLINE void send_by_agent(struct scratch *cpu, struct event_header *event, u64 port, u64 length)
{
    event->kind = TO_SEND;
    event->subject = port;
    if (is_ring_crowded() || bpf_ring_output(&ring, event, sizeof(*event) + hide(length) % MAX_SCRATCH, 0)) {
        cpu->losses[RING_BUFFER_FULL]++;
    }
}

static long send_copy_by_agent(u32 index, struct copying *job)
{
    struct scratch *cpu = job->cpu;
    u64 port = hide(index) + 1;
    if (*word_of(cpu->outputs, port) & bit_of(port)) {
        send_by_agent(cpu, &cpu->event, port, cpu->event.length);
    }
    return 0;
}

/* Leaves the buffer and the outputs as they are to be sent: the packet's, or else those of its answer. */
FUNCTION finish_edits(void *context, struct scratch *cpu)
{
    if (cpu->edit == SPOILED) {
        cpu->losses[EDIT_REFUSED]++;
        cpu->output = 0;
    } else if (cpu->edit && cpu->output && become(context, cpu, cpu->frame, cpu->event.length)) {
        struct copying job = { context, cpu };
        spell_out(cpu);
        bpf_loop(control.highest_port, send_copy_by_agent, &job, 0);
        cpu->output = 0;
    }
    struct draft *draft = of_this_cpu(&drafts);
    if (!draft || !SHARED(cpu->answer_length)) {
        return 0;
    }
    /* XDP cannot make two frames of one. */
    if (cpu->origin == FROM_PORT && !(AT_XDP && cpu->output)) {
        if (SHARED(cpu->output)) {
            spell_out(cpu);
            send_copies(context, cpu);
            cpu->output = 0;
        }
        if (!become(context, cpu, draft->answer, cpu->answer_length)) {
            cpu->event.length = cpu->answer_length;
            cpu->output = cpu->event.in_port;
            return 0;
        }
    }
    send_by_agent(cpu, &draft->event, cpu->event.in_port, cpu->answer_length);
    return 0;
}

/* Returns the program's result. */
FUNCTION send(void *context, struct scratch *cpu)
{
    if (cpu->answer_length | cpu->edit) {
        finish_edits(context, cpu);
    }
    if (cpu->origin != FROM_PORT) {
        spell_out(cpu);
        for (int word = 0; word < PORT_WORDS; word++) {
            SHARED(control.injected.outputs[word]) = cpu->outputs[word];
        }
        return 0;
    }
    if (!AT_XDP && cpu->comes_again) {
        cpu->comes_again = 0;
        return bpf_redirect(control.devices[index_of(cpu->event.in_port)], TO_INGRESS);
    }
    u64 port = SHARED(cpu->output);
    return port == SEVERAL ? send_copies(context, cpu) : send_to(context, cpu, port);
}
