/* run_facts.h: what a result says about the command, the machine and its clocks. */
#pragma once

#include "store/batch.h"

void run_facts_add(struct store_batch *batch, char *const *argv);
/* Reads the three clocks together. */
void run_facts_add_anchor(struct store_batch *batch);
/* Call after run_facts_add(). No ids stand for the whole system. */
void run_facts_add_attached(struct store_batch *batch, const uint32_t *pids, size_t count);
