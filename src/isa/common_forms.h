/* common_forms.h: decodes the few x86-64 forms that most compiled code consists of, several times
 * faster than Zydis. For this layer's own use. */
#pragma once

#include "isa/instruction.h"

/* Sets the length, kind and target of `instruction` from its `bytes` and `vaddr`. For any other
 * form, and near the end of the code, it changes nothing and returns false. */
bool common_forms_decode(struct instruction *instruction, size_t left_bytes);
