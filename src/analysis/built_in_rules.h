/* built_in_rules.h: the rules for well-known code. The first that matches counts.
 *
 * Distributions strip their runtimes, so each also has a rule for its whole module; its waits are
 * then known by their `pause` loops. No rule names a template that runs the user's code, such as
 * TBB's start_for or Boost's fiber_entry: without debug info, that code goes by the same name. */
#pragma once

#include "analysis/code_rules.h"

/* Ends with an entry of RULE_NONE. */
extern const struct code_rule built_in_rules[];
