/*
 * The one header of an Oko program.
 *
 *     #include "oko.h"
 *
 *     OKO_HASH(packets, oko_ip, u64, 1024);
 *
 *     u64 entry(void *frame, u64 length)
 *     {
 *         struct oko_packet packet;
 *         if (!oko_parse(&packet, frame, length)) {
 *             return OKO_NO_MATCH;
 *         }
 *         oko_ip source = packet.source;
 *         u64 *count = oko_lookup(packets, &source), one = 1;
 *         if (count) {
 *             oko_count(count, 1);
 *         } else {
 *             oko_update(packets, &source, &one);
 *         }
 *         return OKO_MATCH;
 *     }
 *
 * OKO_UPSTREAM is defined when the target is the upstream switch.
 */
#pragma once

#include "oko_answer.h"
#include "oko_base.h"
#include "oko_maps.h"
#include "oko_packet.h"
#include "oko_tcp.h"
