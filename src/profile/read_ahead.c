#include "profile/read_ahead.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/os_thread.h"

enum {
    WORTH_A_THREAD_ROW_COUNT = 8192
};

struct block_job {
    struct os_thread *thread;
    const struct store_reader *reader;
    const struct store_block *block; /* NULL if there is nothing to take. */
    struct store_scratch scratch;
    const void *rows;
    struct error *error;
};

static void run_job(void *context)
{
    struct block_job *job = context;
    job->error = store_reader_read_block(job->reader, job->block, &job->scratch, &job->rows);
}

/* If no thread can be had, the block is read when it is wanted. */
static void start_job(struct read_ahead *ahead, const struct store_reader *reader,
                      const struct store_block *block)
{
    if (!ahead->job)
        ahead->job = MEMORY_NEW(struct block_job);
    struct block_job *job = ahead->job;
    error_destroy(TAKE(job->error));
    job->reader = reader;
    job->block = block;
    job->scratch.columns = ahead->scratch.columns;
    CLEANUP(error_cleanup) struct error *error = os_thread_start(run_job, job, &job->thread);
    if (error)
        job->block = NULL;
}

struct error *read_ahead_read(struct read_ahead *ahead, const struct store_reader *reader,
                              const struct store_block *block, const struct store_block *next,
                              column_set columns, const void **rows_out)
{
    struct block_job *job = ahead->job;
    if (job)
        os_thread_join(TAKE(job->thread));
    bool is_read = job && TAKE(job->block) == block;
    struct error *error = NULL;
    if (is_read) {
        struct store_scratch spent = ahead->scratch;
        ahead->scratch = job->scratch;
        job->scratch = spent;
        *rows_out = job->rows;
        error = TAKE(job->error);
    }
    ahead->scratch.columns = columns;
    if (next && next->row_count >= WORTH_A_THREAD_ROW_COUNT)
        start_job(ahead, reader, next);
    return is_read ? error : store_reader_read_block(reader, block, &ahead->scratch, rows_out);
}

void read_ahead_release(struct read_ahead *ahead)
{
    store_scratch_release(&ahead->scratch);
    if (!ahead->job)
        return;
    os_thread_join(ahead->job->thread);
    error_destroy(ahead->job->error);
    store_scratch_release(&ahead->job->scratch);
    free(TAKE(ahead->job));
}
