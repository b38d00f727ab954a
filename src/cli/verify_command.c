/* verify_command.c: `hotspur verify`. */
#include <inttypes.h>

#include "cli/commands.h"
#include "store/reader.h"

static struct error *verify_file(const char *path)
{
    CLEANUP(store_reader_cleanup) struct store_reader *reader = NULL;
    TRY(store_reader_open(path, &reader));
    TRY_CONTEXT(store_reader_verify(reader), "%s", path);
    const struct store_layout *layout = store_reader_layout(reader);
    printf("%s: ok, complete (%zu blocks, %zu bytes)\n", path, layout->blocks.count,
           layout->file.size_bytes);
    return NULL;
}

static struct error *run(const struct arguments *arguments, int *status_out)
{
    (void)status_out;
    if (arguments->words.count == 0)
        return error_new(ERROR_USAGE, "name the result to check: hotspur verify r000.hsp");
    VEC_EACH(path, &arguments->words)
        TRY(verify_file(*path));
    return NULL;
}

const struct command verify_command = {
    .name = "verify",
    .summary = "Check that a result is whole and undamaged",
    .usage = "RESULT...",
    .description = "Reads every block of a result and checks its checksums and references.\n"
                   "Exits with 1 if the result is damaged or incomplete; 'hotspur report' still\n"
                   "shows all that is sound in it.\n",
    .examples = "  hotspur verify r000.hsp\n",
    .run = run,
};
