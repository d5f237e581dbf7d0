/* The BSD spellings of the integers. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef uint8_t u_int8_t, u_char;
typedef uint16_t u_int16_t, u_short;
typedef uint32_t u_int32_t, u_int;
typedef uint64_t u_int64_t, u_long;
typedef long ssize_t;
