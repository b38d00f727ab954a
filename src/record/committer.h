/* committer.h: names, compresses and writes batches on a thread of its own, so that a slow disk or
 * a large symbol table never keeps the recorder from its rings. Threads: one caller. */
#pragma once

#include "record/jit/names.h"
#include "record/modules.h"
#include "record/resolve/resolver.h"
#include "record/window/history.h"
#include "store/writer.h"

struct committer;

/* Batches go to `history` instead of `writer`, unless that is NULL. Borrows all three until
 * committer_stop(). */
struct error *committer_start(struct store_writer *writer, struct history *history,
                              struct resolver *resolver, struct committer **out);

/* Takes the batch's rows, the objects of its modules and the names, and leaves all empty. Waits
 * while the committer is busy with the batch before. */
void committer_submit(struct committer *committer, struct store_batch *batch,
                      module_objects *objects, struct jit_names *jit_names);
void committer_wait(struct committer *committer);
bool committer_is_busy(struct committer *committer);

/* After a failure, batches are dropped. */
bool committer_has_failed(struct committer *committer);
/* Waits for the last commit, frees the committer, and gives its failure, if any. */
struct error *committer_stop(struct committer *committer);
