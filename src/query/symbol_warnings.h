/* symbol_warnings.h: warns where names are missing or stand for more than one function. */
#pragma once

#include "query/selection.h"

/* Gives each module's problem, those with the most time first; names the modules that have a
 * noticeable share of time without symbols; and names the other functions in folded code. */
void symbol_warnings_add(const struct selection *selection, struct report *report);
