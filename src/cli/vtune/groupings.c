#include "cli/vtune/groupings.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/spelling.h"
#include "query/key.h"
#include "query/name_list.h"

#define UNKNOWN "[Unknown]"
#define TID_MARK " (TID: "
#define CPU_MARK "cpu_"

static const struct vtune_grouping groupings[] = {
    {"function", "Function", .key = "function", .detail = "module"},
    {"function-only", "Function", .key = "function"},
    {"source-function", "Source Function", .key = "function"},
    {"module", "Module", .key = "module"},
    {"source-file", "Source File", .key = "file", .form = FORM_BASE_NAME},
    {"source-file-path", "Source File Path", .key = "file"},
    {"source-line", "Source Line", .key = "line", .before = "source-file"},
    {"address", "Address", .key = "address", .detail = "module"},
    {"process", "Process", .key = "process", .form = FORM_NAME, .detail = "process-id"},
    {"process-id", "PID", .key = "process", .form = FORM_ID},
    {"thread", "Thread", .key = "thread", .form = FORM_NAME_AND_TID, .detail = "thread-id"},
    {"thread-id", "TID", .key = "thread", .form = FORM_ID},
    {"cpuid", "Logical Core", .key = "cpu", .form = FORM_CPU},
    {"task", "Task Type", .key = "task", .nothing = "[Outside any task]",
     .our_nothing = "[no task]"},
    {"task-domain", "Task Domain", .key = "domain", .nothing = "[Outside any task]"},
    {"frame", "Frame", .key = "frame", .nothing = "[Outside any frame]"},
    {"region", "Region", .key = "region", .nothing = "[Outside any region]"},
    {"sync-obj", "Sync Object", .key = "object"},
    {"sync-obj-type", "Object Type", .key = "reason"},
};

struct error *vtune_grouping_find(const char *name, struct arena *arena, struct vtune_grouping *out)
{
    CLEANUP(name_list_release) struct name_list known = name_list_for(name);
    for (const struct vtune_grouping *at = groupings; at < groupings + COUNT_OF(groupings); at++) {
        if (spelling_distance(name, at->name) == 0 || spelling_distance(name, at->title) == 0) {
            *out = *at;
            return NULL;
        }
        name_list_add(&known, at->name);
    }
    const struct key *key = key_find(name, strlen(name));
    if (!key)
        return name_list_error(&known, "grouping");
    name = arena_copy_string(arena, name);
    *out = (struct vtune_grouping){
        .name = name, .title = key->flags & KEY_PREFIX ? name : key->column.title, .key = name};
    return NULL;
}

void vtune_grouping_append_names(struct text *out)
{
    for (size_t i = 0; i < COUNT_OF(groupings); i++)
        text_printf(out, "%-18s%s\n", groupings[i].name, groupings[i].title);
}

static const char *their_nothing(const struct vtune_grouping *grouping)
{
    return grouping->nothing ? grouping->nothing : UNKNOWN;
}

static const char *our_nothing(const struct vtune_grouping *grouping)
{
    return grouping->our_nothing ? grouping->our_nothing : "";
}

/* Takes "NAME (ID)", which a rank may follow. */
static struct cell show_owner(enum value_form form, const char *text, struct arena *arena)
{
    const char *bracket = strrchr(text, '(');
    if (!bracket || bracket == text)
        return cell_text(text);
    const char *name = arena_copy(arena, text, (size_t)(bracket - text) - 1);
    int64_t id = strtoll(bracket + 1, NULL, 10);
    if (form == FORM_ID)
        return cell_integer(id);
    return cell_text(
        form == FORM_NAME ? name : arena_printf(arena, "%s" TID_MARK "%" PRId64 ")", name, id));
}

struct cell vtune_grouping_show(const struct vtune_grouping *grouping, struct cell cell,
                                struct arena *arena)
{
    if (cell.type == CELL_EMPTY ||
        (cell.type == CELL_TEXT && strcmp(cell.text, our_nothing(grouping)) == 0))
        return cell_text(their_nothing(grouping));
    if (grouping->form == FORM_CPU)
        return cell_text(arena_printf(arena, CPU_MARK "%" PRId64, cell.integer));
    if (cell.type != CELL_TEXT)
        return cell;
    const char *text = arena_copy_string(arena, cell.text);
    if (grouping->form == FORM_PLAIN || grouping->form == FORM_BASE_NAME)
        return cell_text(grouping->form == FORM_PLAIN ? text : text_base_name(text));
    return show_owner(grouping->form, text, arena);
}

const char *vtune_grouping_operand(const struct vtune_grouping *grouping, const char *shown,
                                   struct arena *arena)
{
    const char *mark = strstr(shown, TID_MARK);
    if (strcmp(shown, their_nothing(grouping)) == 0)
        return our_nothing(grouping);
    if (grouping->form == FORM_CPU && text_starts_with(shown, CPU_MARK))
        return shown + strlen(CPU_MARK);
    if (grouping->form == FORM_NAME_AND_TID && mark)
        return arena_copy(arena, mark + strlen(TID_MARK), strcspn(mark + strlen(TID_MARK), ")"));
    return shown;
}
