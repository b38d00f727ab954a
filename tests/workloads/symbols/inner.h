/* inner.h: code that is inlined from another file. */
#pragma once

#include "mark.h"

INLINE void innermost(void)
{
    MARK(1);
}
