/* standard_output.h: makes sure that what a command printed has arrived. */
#pragma once

#include "base/error.h"

/* Fails if any write to it has failed, now or earlier. */
struct error *standard_output_finish(void);
