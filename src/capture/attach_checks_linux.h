/* attach_checks_linux.h: why a running process cannot be recorded, by any collector. */
#pragma once

#include <stdint.h>

#include "base/error.h"

/* NULL if nothing speaks against it. */
struct error *attach_checks_run(uint32_t pid);
