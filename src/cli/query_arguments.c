#include "cli/query_arguments.h"

#include <string.h>

struct error *query_arguments_apply(const struct arguments *arguments, struct query *query)
{
    VEC_EACH(argument, &arguments->options) {
        for (const struct option_spec *option = query_options; option->name; option++) {
            if (strcmp(option->name, argument->option->name) == 0)
                TRY(query_set_option(query, option->name, argument->value));
        }
    }
    return NULL;
}

struct error *query_arguments_format(const struct arguments *arguments, enum format *out)
{
    const char *typed = arguments_value(arguments, "format");
    unsigned choice = FORMAT_TEXT;
    if (typed)
        TRY(option_parse_choice("format", typed, REPORT_FORMATS, &choice));
    *out = choice;
    return NULL;
}
