/* http_target.c: what we do with a request once civetweb has read it. No socket is involved.
 * The input is a byte that chooses the result, then the URL, the Host and the Origin, a line each.
 */
#include "base/memory.h"
#include "mutation.h"
#include "question.h"
#include "server/guard.h"
#include "server/page.h"

static void run(struct bytes input)
{
    if (!input.size_bytes)
        return;
    CLEANUP(memory_cleanup)
    char *request = fuzz_string((struct bytes){input.data + 1, input.size_bytes - 1});
    char *rest = request, *url = strsep(&rest, "\n");
    const char *host = strsep(&rest, "\n");
    fuzz_accepts(guard_check_site(host, rest));
    fuzz_accepts(guard_check_token(url, "0123456789abcdef0123456789abcdef"));
    struct page_file file;
    if (text_starts_with(url, "/api/"))
        question_ask(question_sound_profile(input.data[0]), url);
    else if (page_is_public(url) && fuzz_accepts(page_find(url, &file)))
        fuzz_read_string(file.type);
}

static bool mutate(struct mutation *mutation)
{
    CLEANUP(text_release) struct text text = {0};
    switch (random_below(&mutation->random, 6)) {
    case 0:
        text_append_char(&text, (char)random_below(&mutation->random, UINT8_MAX));
        question_make_request(&mutation->random, &text);
        return mutation_replace(mutation, &text);
    case 1:
        question_add_option(&mutation->random, &text);
        return mutation_insert(mutation, mutation->size_bytes, &text);
    default:
        return false;
    }
}

const struct fuzz_target http_target = {"http", run, mutate};
