#include "query/view.h"

#include "query/name_list.h"

#define AS_VIEW_ADDRESS(name) &name##_view,
const struct view *const views[] = {VIEWS(AS_VIEW_ADDRESS) NULL};

struct error *view_find(const char *name, const struct view **out)
{
    CLEANUP(name_list_release) struct name_list known = name_list_for(name);
    for (const struct view *const *view = views; *view; view++) {
        if (strcmp((*view)->name, name) == 0) {
            *out = *view;
            return NULL;
        }
        name_list_add(&known, (*view)->name);
    }
    return name_list_error(&known, "view");
}
