/* undecorate.h: reads the symbols of Microsoft's C++ ABI, which start with a question mark. */
#pragma once

#include "symbols/msvc/speller.h"

/* False if the name cannot be read. The parameters are empty if only they cannot. */
bool msvc_undecorate(struct speller *speller, const char *symbol, const char **name_out,
                     const char **parameters_out);
