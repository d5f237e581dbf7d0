/* Matches frames that are shorter than a parameter. */
#include "oko.h"

const volatile u32 shortest = 64;

u64 entry(void *frame, u64 length)
{
    return length < shortest ? OKO_MATCH : OKO_NO_MATCH;
}
