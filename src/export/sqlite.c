/* sqlite.c: the tables of `hotspur sql`, as a database file. */
#include "export/export.h"
#include "sql/snapshot.h"

static void take_bytes(void *output, const void *bytes, size_t size_bytes)
{
    export_output_write(output, bytes, size_bytes);
}

static struct error *write_sqlite(struct export_job *job)
{
    CLEANUP(dataset_release) struct dataset data = {0};
    TRY(dataset_start(job->profile, job->query, TREE_BY_INSTRUCTION, job->report, &data));
    TRY(snapshot_write(&data, take_bytes, job->output));
    dataset_warn(&data);
    return NULL;
}

const struct export_format sqlite_format = {
    .name = "sqlite",
    .summary = "A database with the tables of 'hotspur sql'",
    .file_name = "profile.db",
    .write = write_sqlite,
};
