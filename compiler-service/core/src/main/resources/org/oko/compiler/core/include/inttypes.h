/* A program prints nothing, so the integers are all that it needs of this header. */
#pragma once

#include <stdint.h>
