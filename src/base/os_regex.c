#include "base/os_regex.h"

#include <ctype.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

/* regcomp() recurses on groups and copies what is repeated, so a short pattern with nested counts
 * could take all memory. */
enum {
    EXPANDED_LIMIT_BYTES = 20000,
    PATTERN_LIMIT_BYTES = 2000
};

struct os_regex {
    regex_t compiled;
};

static bool is_too_large(const char *pattern)
{
    double expanded_bytes = (double)strlen(pattern);
    if (expanded_bytes > PATTERN_LIMIT_BYTES)
        return true;
    for (const char *at = pattern; *at; at++) {
        if (*at == '+' && at > pattern && strchr(")+*?}", at[-1]))
            expanded_bytes *= 2;
        if ((*at == '{' || *at == ',') && isdigit((unsigned char)at[1])) {
            char *end = NULL;
            double count = (double)strtoull(at + 1, &end, 10);
            if (count > 1 && (*end == '}' || strncmp(end, ",}", 2) == 0))
                expanded_bytes *= count;
        }
    }
    return expanded_bytes > EXPANDED_LIMIT_BYTES;
}

struct error *os_regex_create(const char *pattern, struct os_regex **out)
{
    if (is_too_large(pattern))
        return error_new(ERROR_USAGE, "the regular expression is too long, or repeats too much; "
                                      "use a simpler one");
    CLEANUP(memory_cleanup) struct os_regex *regex = MEMORY_NEW(struct os_regex);
    int code = regcomp(&regex->compiled, pattern, REG_EXTENDED | REG_NOSUB);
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
    return regexec(&regex->compiled, text, 0, NULL, 0) == 0;
}
