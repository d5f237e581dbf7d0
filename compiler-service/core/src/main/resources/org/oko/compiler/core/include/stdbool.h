/* Booleans, for programs that are used to them. */
#pragma once

#define bool _Bool
#define true 1
#define false 0
