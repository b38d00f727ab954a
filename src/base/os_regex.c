#include "base/os_regex.h"

#include <errno.h>
#include <regex.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/regex_cost.h"
#include "base/units.h"

/* malloc() asks the system for about this much more than it needs. */
#define HEAP_STEP_BYTES (256 * KIB)

struct os_regex {
    regex_t compiled;
};

static void require_room(size_t size_bytes)
{
    free(memory_resize(NULL, size_bytes, 1));
}

struct error *os_regex_create(const char *pattern, struct os_regex **out)
{
    size_t needed_bytes = 0;
    TRY(regex_cost_check(pattern, &needed_bytes));
    /* glibc frees a block twice if memory runs out while its table of nodes grows. */
    require_room(needed_bytes + HEAP_STEP_BYTES);
    CLEANUP(memory_cleanup) struct os_regex *regex = MEMORY_NEW(struct os_regex);
    int code = regcomp(&regex->compiled, pattern, REG_EXTENDED | REG_NOSUB);
    if (code == REG_ESPACE)
        memory_run_out();
    if (code != 0) {
        char reason[128];
        regerror(code, &regex->compiled, reason, sizeof reason);
        return error_new(ERROR_USAGE,
                         "'%s' is not a regular expression (%s); put a backslash before a "
                         "character that stands for itself",
                         pattern, reason);
    }
    *out = TAKE(regex);
    return NULL;
}

void os_regex_destroy(struct os_regex *regex)
{
    if (regex)
        regfree(&regex->compiled);
    free(regex);
}

bool os_regex_finds(const struct os_regex *regex, const char *text)
{
    errno = 0;
    int code = regexec(&regex->compiled, text, 0, NULL, 0);
    /* glibc gives REG_NOMATCH for every failure, and a malloc() that succeeds may set errno. */
    if (code != 0 && errno == ENOMEM)
        require_room(16 * MIB);
    return code == 0;
}
