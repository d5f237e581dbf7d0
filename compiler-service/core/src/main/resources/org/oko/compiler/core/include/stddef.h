/* Sizes and the null pointer, for programs that are used to them. */
#pragma once

typedef __SIZE_TYPE__ size_t;

#define NULL ((void *)0)
#define offsetof(type, member) __builtin_offsetof(type, member)
