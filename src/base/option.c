#include "base/option.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/units.h"

struct error *option_parse_count(const char *option, const char *value, uint64_t least,
                                 uint64_t most, uint64_t *out)
{
    char *end = NULL;
    *out = strtoull(value, &end, 10);
    if (!isdigit((unsigned char)*value) || *end || *out < least || *out > most)
        return error_new(ERROR_USAGE,
                         "--%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'",
                         option, least, most, value);
    return NULL;
}

struct error *option_parse_seconds(const char *option, const char *value, uint64_t *ns_out)
{
    const double longest_s = 1e9;
    char *end = NULL;
    double seconds = strtod(value, &end);
    if (end == value || *end || !(seconds >= 0 && seconds <= longest_s))
        return error_new(ERROR_USAGE, "--%s takes a time in seconds, such as 1.5, not '%s'", option,
                         value);
    *ns_out = (uint64_t)__builtin_llround(seconds * (double)NS_PER_S);
    return NULL;
}

struct error *option_parse_size(const char *option, const char *value, uint64_t least_bytes,
                                uint64_t *bytes_out)
{
    static const char units[] = "KMGT";
    const double most_bytes = 1e18;
    char *end = NULL;
    double bytes = strtod(value, &end);
    const char *unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
    if (unit) {
        bytes *= (double)(KIB << 10 * (unit - units));
        end += 1 + (end[1] == 'i');
    }
    end += toupper((unsigned char)*end) == 'B';
    if (*end || !(bytes >= (double)least_bytes && bytes <= most_bytes))
        return error_new(ERROR_USAGE,
                         "--%s takes a size of %" PRIu64 "K or more, such as 500M or 2G, not '%s'",
                         option, least_bytes / KIB, value);
    *bytes_out = (uint64_t)bytes;
    return NULL;
}

struct error *option_parse_choice(const char *option, const char *value, const char *choices,
                                  unsigned *out)
{
    *out = 0;
    for (const char *choice = choices; *choice; ++*out) {
        size_t length = strcspn(choice, "|");
        if (length == strlen(value) && strncmp(choice, value, length) == 0)
            return NULL;
        choice += length + (choice[length] == '|');
    }
    return error_new(ERROR_USAGE, "--%s takes %s, not '%s'", option, choices, value);
}
