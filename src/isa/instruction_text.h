/* instruction_text.h: an instruction as people read it. */
#pragma once

#include "base/text.h"
#include "isa/instruction.h"

enum instruction_syntax {
    SYNTAX_INTEL,
    SYNTAX_ATT,
};

void instruction_append_text(const struct instruction *instruction, enum instruction_syntax syntax,
                             struct text *out);
