/* task_cpu.h: the CPU time that was sampled in each class of tasks, and in the tasks nested in
 * them. A sample names a task stack, and that names tasks. Each of the three tables may be larger
 * than memory, so they are read side by side, and only what is still to be named is kept. */
#pragma once

#include "profile/block_pass.h"
#include "query/annotations/annotation_scan.h"

struct task_cpu;

/* For a scan of tasks that has just started. Samples count from the start of its range on. */
struct task_cpu *task_cpu_create(const struct annotation_scan *scan);
void task_cpu_destroy(struct task_cpu *cpu);
DEFINE_CLEANUP(task_cpu, task_cpu_destroy)

/* Takes each block of the scan in turn, with its ids. A class of 0 leaves the task out. */
void task_cpu_add_tasks(struct task_cpu *cpu, const struct pass_block *block,
                        const uint32_t *classes);
/* Gives the times by class, where recursion counts once, and warns of damage. The caller frees
 * them. */
uint64_t *task_cpu_finish(struct task_cpu *cpu, size_t class_count);
