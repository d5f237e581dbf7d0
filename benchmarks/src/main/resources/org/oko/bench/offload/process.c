/*
 * The peer: `process COUNT_FILE` runs the program in the file EXAMPLE on each IPv4 frame of eth0, in batches, and keeps
 * in COUNT_FILE how many it matched. It has the helpers that a flood needs, and ends if it is asked for more.
 */
#define _GNU_SOURCE
#include <fcntl.h>
#include <linux/if_ether.h>
#include <linux/if_packet.h>
#include <net/if.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#include "oko_packet.h"

static _Noreturn void *give_up(const char *why)
{
    fprintf(stderr, "%s\n", why);
    exit(1);
}

static long checked(long result, const char *what)
{
    if (result < 0) {
        perror(what);
        exit(1);
    }
    return result;
}

#undef oko_at_known
#define oko_at_known(packet, offset, size) \
    ((offset) + (size) <= (packet)->length ? (const void *)((packet)->frame + (offset)) : give_up("a short frame"))

#include EXAMPLE

enum { BATCH = 64, ARRAY = 1, MOST_MAPS = 4 };

static struct mmsghdr received[BATCH], answers[BATCH];
static struct iovec inputs[BATCH], outputs[BATCH];
static u8 frames[BATCH][OKO_MAX_SENT], scratch[BATCH][OKO_MAX_SCRATCH];
static int current, answered;
static u64 batch_time;

static u64 oko_now(void)
{
    return batch_time;
}

static u64 oko_metadata(void)
{
    return 0;
}

static void *oko_helper_lookup(void *map, const void *key)
{
    static struct { const void *map; u8 *values; } arrays[MOST_MAPS];
    const struct { u32 type, key_size, value_size, entries; } *shape = map;
    for (int at = 0; at < MOST_MAPS && shape->type == ARRAY; at++) {
        if (!arrays[at].map) {
            arrays[at].map = map;
            arrays[at].values = calloc(shape->entries, shape->value_size);
        }
        if (arrays[at].map == map) {
            u64 index = *(const u64 *)key;
            return index < shape->entries ? arrays[at].values + index * shape->value_size : 0;
        }
    }
    give_up("a lookup that no flood makes");
}

static s32 oko_helper_update(void *map, const void *key, const void *value)
{
    give_up("an update");
}

static s32 oko_helper_delete(void *map, const void *key)
{
    give_up("a deletion");
}

static void oko_rewrite(const void *start, u64 size)
{
    give_up("a rewrite");
}

static void oko_replace(const void *frame, u64 length)
{
    give_up("a replacement");
}

static void *oko_scratch(u64 size)
{
    return memset(scratch[answered], 0, size);
}

static s64 oko_copy(void *to, u64 offset, u64 count)
{
    if (offset + count > received[current].msg_len) {
        return -1;
    }
    memcpy(to, frames[current] + offset, count);
    return 0;
}

static u64 oko_sum(const void *bytes, u64 count, u32 start)
{
    u64 sum = start + (count & 1 ? oko_u8(bytes, count - 1) : 0);
    for (u64 at = 0; at + 1 < count; at += 2) {
        sum += oko_raw16(bytes, at);
    }
    while (sum >> 16) {
        sum = (sum & 0xffff) + (sum >> 16);
    }
    return sum;
}

OKO_INLINE void sip_rounds(u64 *v, int rounds)
{
    while (rounds--) {
        v[0] += v[1];
        v[2] += v[3];
        v[1] = __builtin_rotateleft64(v[1], 13) ^ v[0];
        v[3] = __builtin_rotateleft64(v[3], 16) ^ v[2];
        v[0] = __builtin_rotateleft64(v[0], 32) + v[3];
        v[2] += v[1];
        v[1] = __builtin_rotateleft64(v[1], 17) ^ v[2];
        v[3] = __builtin_rotateleft64(v[3], 21) ^ v[0];
        v[2] = __builtin_rotateleft64(v[2], 32);
    }
}

/* For whole words. */
static u64 oko_siphash(const void *key, const void *bytes, u64 size)
{
    u64 low = oko_raw64(key, 0), high = oko_raw64(key, 8);
    u64 v[4] = { low ^ 0x736f6d6570736575, high ^ 0x646f72616e646f6d, low ^ 0x6c7967656e657261,
        high ^ 0x7465646279746573 };
    for (u64 at = 0; at <= size; at += 8) {
        u64 word = at < size ? oko_raw64(bytes, at) : size << 56;
        v[3] ^= word;
        sip_rounds(v, 2);
        v[0] ^= word;
    }
    v[2] ^= 0xff;
    sip_rounds(v, 4);
    return v[0] ^ v[1] ^ v[2] ^ v[3];
}

static void oko_answer(const void *frame, u64 length)
{
    outputs[answered++] = (struct iovec){ (void *)frame, length };
}

static int open_socket(void)
{
    int fd = checked(socket(AF_PACKET, SOCK_RAW, 0), "socket"), yes = 1, room = 4 << 20;
    checked(setsockopt(fd, SOL_PACKET, PACKET_QDISC_BYPASS, &yes, sizeof(yes)), "PACKET_QDISC_BYPASS");
    checked(setsockopt(fd, SOL_SOCKET, SO_RCVBUFFORCE, &room, sizeof(room)), "SO_RCVBUFFORCE");
    struct sockaddr_ll device = { AF_PACKET, oko_htons(ETH_P_IP), if_nametoindex("eth0") };
    checked(bind(fd, (void *)&device, sizeof(device)), "bind");
    return fd;
}

int main(int count, char **arguments)
{
    const u64 counting[2] = { 0x0706050403020100, 0x0f0e0d0c0b0a0908 };
    if (oko_siphash(counting, counting, 8) != 0x93f5f5799a932462) {
        give_up("SipHash fails its test vector");
    }
#ifdef SECRET
    *oko_lookup(secret, &(u64){ 0 }) = (struct secret){ SECRET };
#endif
    int fd = open_socket(), file = checked(open(arguments[1], O_RDWR), arguments[1]);
    u64 *matched = (u64 *)checked((long)mmap(0, sizeof(u64), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0), "mmap");
    for (int at = 0; at < BATCH; at++) {
        inputs[at] = (struct iovec){ frames[at], sizeof(frames[at]) };
        received[at].msg_hdr = (struct msghdr){ .msg_iov = &inputs[at], .msg_iovlen = 1 };
        answers[at].msg_hdr = (struct msghdr){ .msg_iov = &outputs[at], .msg_iovlen = 1 };
    }
    puts("ready");
    fflush(stdout);
    for (;;) {
        int size = checked(recvmmsg(fd, received, BATCH, MSG_WAITFORONE, 0), "recvmmsg");
        struct timespec time;
        clock_gettime(CLOCK_MONOTONIC, &time);
        batch_time = time.tv_sec * 1000000000ull + time.tv_nsec;
        answered = 0;
        for (current = 0; current < size; current++) {
            *matched += entry(frames[current], received[current].msg_len);
        }
        if (answered) {
            checked(sendmmsg(fd, answers, answered, 0), "sendmmsg");
        }
    }
}
