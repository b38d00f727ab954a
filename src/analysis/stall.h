/* stall.h: within one basic block, which instruction held up the one that finished last. */
#pragma once

#include "isa/flow_graph.h"

/* `finished` ran just before the interrupt. `loops_back` says that it is a jump that went on to its
 * loop's next round. Gives an instruction of the same block: `finished`, unless that cannot have
 * taken the time. */
uint32_t stall_find_cause(const struct flow_graph *graph, uint32_t finished, bool loops_back);
/* Whether the instruction can take more than a cycle or so. */
bool stall_is_possible(const struct instruction *instruction);
