/* name_list.h: the error for a name that is not among those known. */
#pragma once

#include "base/error.h"
#include "base/spelling.h"
#include "base/text.h"

struct name_list {
    struct spelling spelling;
    struct text names;
};

struct name_list name_list_for(const char *typed);
/* Borrows `name`. */
void name_list_add(struct name_list *list, const char *name);
/* ERROR_USAGE, with the nearest name and the whole list. `noun` says what the names are. */
struct error *name_list_error(const struct name_list *list, const char *noun);
void name_list_release(struct name_list *list);
