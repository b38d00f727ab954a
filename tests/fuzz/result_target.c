/* result_target.c: opens a result file, and asks it the question in its first block. A file that
 * has none, as a seed, is verified and asked many. */
#include "base/memory.h"
#include "question.h"
#include "result_mutation.h"
#include "store/block.h"
#include "store/verification.h"

enum {
    SEED_QUESTION_COUNT = 60
};

static bool find_question(struct bytes file, struct bytes *out)
{
    struct cursor in = cursor_over(file);
    struct store_block first = {.file_offset = FILE_HEADER_BYTES};
    cursor_seek(&in, first.file_offset);
    return block_read_header(&in, &first) && block_is(&first, QUESTION_BLOCK) &&
           block_payload(file, &first, out);
}

static void run(struct bytes input)
{
    const char *path = fuzz_file(input);
    CLEANUP(profile_cleanup) struct profile *profile = NULL;
    if (!fuzz_accepts(profile_open(&path, 1, &profile)))
        return;
    struct bytes stored;
    if (find_question(input, &stored)) {
        CLEANUP(memory_cleanup) char *question = fuzz_string(stored);
        question_ask(profile, question);
        return;
    }
    size_t part_count = 0;
    bool is_whole = fuzz_accepts(store_reader_verify(profile_parts(profile, &part_count)->reader));
    uint64_t random = input.size_bytes;
    for (int i = 0; i < (is_whole ? SEED_QUESTION_COUNT : 1); i++) {
        CLEANUP(text_release) struct text question = {0};
        question_make(&random, &question);
        question_ask(profile, question.data);
    }
}

const struct fuzz_target result_target = {"result", run, result_mutate};
