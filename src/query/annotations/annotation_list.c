#include "query/annotations/annotation_list.h"

#include "query/view.h"

struct error *annotation_list_start(const struct profile *profile, const struct query *query,
                                    struct annotation_list_plan plan, struct report *report,
                                    struct annotation_list *out)
{
    *out = (struct annotation_list){0};
    TRY(listing_start(query, plan.order, plan.reading_limit, report, &out->listing));
    TRY(annotation_scan_start(profile, query, plan.table, plan.scan_options, report, &out->scan));
    const struct column *columns = query->view->columns;
    for (size_t i = 0; columns[i].id && out->key_count < LIST_KEY_LIMIT; i++) {
        if (!key_find(columns[i].id, strlen(columns[i].id)))
            continue;
        out->columns[out->key_count] = i;
        TRY(key_use_start(profile, query, columns[i].id, report, &out->uses[out->key_count++]));
    }
    return NULL;
}

struct cell *annotation_list_fill(struct annotation_list *list)
{
    for (size_t i = 0; i < list->key_count; i++) {
        struct key_use *use = &list->uses[i];
        uint32_t value = key_use_value(use, key_use_annotation(use, &list->scan.at));
        list->listing.cells[list->columns[i]] = key_use_cell(use, value);
    }
    return list->listing.cells;
}

void annotation_list_finish(struct annotation_list *list)
{
    listing_finish(&list->listing);
    annotation_scan_set_title(&list->scan);
}

struct cell *annotation_list_next(struct annotation_list *list)
{
    if (annotation_scan_next(&list->scan))
        return annotation_list_fill(list);
    annotation_list_finish(list);
    return NULL;
}

void annotation_list_release(struct annotation_list *list)
{
    for (size_t i = 0; i < list->key_count; i++)
        key_use_release(&list->uses[i]);
    annotation_scan_release(&list->scan);
}
