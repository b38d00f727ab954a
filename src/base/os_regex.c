#include "base/os_regex.h"

#include <errno.h>
#include <regex.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/regex_cost.h"
#include "base/units.h"

struct os_regex {
    regex_t compiled;
};

struct error *os_regex_create(const char *pattern, struct os_regex **out)
{
    TRY(regex_cost_check(pattern));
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
        free(memory_alloc(16, MIB));
    return code == 0;
}
