#include "query/name_list.h"

struct name_list name_list_for(const char *typed)
{
    return (struct name_list){.spelling = spelling_for(typed)};
}

void name_list_add(struct name_list *list, const char *name)
{
    spelling_consider(&list->spelling, name);
    text_printf(&list->names, "%s%s", list->names.length ? ", " : "", name);
}

struct error *name_list_error(const struct name_list *list, const char *noun)
{
    if (list->spelling.nearest)
        return error_new(ERROR_USAGE, "unknown %s '%s'; did you mean '%s'? The %ss are: %s", noun,
                         list->spelling.typed, list->spelling.nearest, noun,
                         text_string(&list->names));
    return error_new(ERROR_USAGE, "unknown %s '%s'; the %ss are: %s", noun, list->spelling.typed,
                     noun, text_string(&list->names));
}

void name_list_release(struct name_list *list)
{
    text_release(&list->names);
}
