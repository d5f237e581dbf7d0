/* What the fixed code uses of Linux. It needs no system headers, so it builds wherever clang does. */
#pragma once

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef unsigned long u64;

#define INLINE static inline __attribute__((always_inline))
/* A function that the agent's generated code can call. */
#define FUNCTION __attribute__((noinline, used)) long

/* A number that the agent fills in when it loads the program. The verifier drops the code that it rules out. */
#define SETTING(name) ({ u64 value; asm("%0 = " #name " ll" : "=r"(value)); value; })

enum { XDP_DROP = 1, TC_CONTINUE = -1, TC_DROP = 2, TO_INGRESS = 1, TO_EVERY_DEVICE = 1 << 3 };
enum { KEEP_SUM = 1, FORGET_HASH = 2, ROOM_AFTER_MAC = 1, UNREAD_BYTES = 0 };

/* The start of struct __sk_buff, the context at TC. */
struct socket_buffer {
    u32 length, type, mark, queue, protocol, tagged, tag, tag_type, priority, ingress_index, index, tc_index;
};

static void *(*const bpf_map_lookup)(void *map, const void *key) = (void *)1;
static u64 (*const bpf_monotonic_time)(void) = (void *)5;
static u32 (*const bpf_processor)(void) = (void *)8;
static long (*const bpf_skb_store_bytes)(void *context, u32 offset, const void *from, u32 size, u64 flags) = (void *)9;
static long (*const bpf_change_checksum)(void *context, u32 offset, u64 from, u64 to, u64 size) = (void *)11;
static long (*const bpf_tail_call)(void *context, void *programs, u32 index) = (void *)12;
static long (*const bpf_clone_redirect)(void *context, u32 device, u64 flags) = (void *)13;
static long (*const bpf_skb_vlan_push)(void *context, u16 type, u16 tag) = (void *)18;
static long (*const bpf_skb_vlan_pop)(void *context) = (void *)19;
static long (*const bpf_redirect)(u32 device, u64 flags) = (void *)23;
static long (*const bpf_skb_load_bytes)(void *context, u32 offset, void *to, u32 size) = (void *)26;
static long (*const bpf_skb_change_tail)(void *context, u32 length, u64 flags) = (void *)38;
static long (*const bpf_xdp_adjust_head)(void *context, int change) = (void *)44;
static long (*const bpf_skb_adjust_room)(void *context, int change, u32 place, u64 flags) = (void *)50;
static long (*const bpf_redirect_map)(void *map, u32 key, u64 flags) = (void *)51;
static long (*const bpf_xdp_adjust_tail)(void *context, int change) = (void *)65;
static long (*const bpf_ring_output)(void *ring, void *data, u64 size, u64 flags) = (void *)130;
static u64 (*const bpf_ring_query)(void *ring, u64 what) = (void *)134;
static u64 (*const bpf_coarse_time)(void) = (void *)160;
static long (*const bpf_loop)(u32 rounds, void *function, void *argument, u64 flags) = (void *)181;
static u64 (*const bpf_xdp_length)(void *context) = (void *)188;
static long (*const bpf_xdp_load_bytes)(void *context, u32 offset, void *to, u32 size) = (void *)189;
static long (*const bpf_xdp_store_bytes)(void *context, u32 offset, const void *from, u32 size) = (void *)190;

/* Makes clang and the verifier forget what they know of a number, at no cost in machine code. */
INLINE u64 hide(u64 value)
{
    asm volatile("%0 = le64 %0" : "+r"(value));
    return value;
}

/* Other programs and the agent write here too, unseen by clang. */
#define SHARED(place) (*(volatile __typeof__(place) *)&(place))
