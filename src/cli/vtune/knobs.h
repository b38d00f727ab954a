/* knobs.h: turns each -knob into options of `record`. */
#pragma once

#include "cli/vtune/request.h"

struct error *knobs_translate(const struct vtune_request *request, struct vtune_words *out);
