#include "render/text_lines.h"

#include "base/interner.h"
#include "base/memory.h"
#include "base/text.h"

#define SEVERAL UINT32_MAX

enum {
    PERIOD_LIMIT = 8, /* Of a recursion that is folded. */
    LEAST_FOLDED_COUNT = 4,
    ALWAYS_SHOWN_DEPTH = 2, /* Of a chain that was shown before. */
    LEVEL_LIMIT = 24,
    COLUMNS_PER_LEVEL = 10, /* So branches take a fifth of the width at most. */
    /* For the title, the column names, the notes and the next prompt. */
    FRAME_LINE_COUNT = 10,
    LEAST_WINDOW_LINE_COUNT = 10
};

struct kinship {
    bool has_next_sibling, is_only_child;
};

struct drawing {
    const struct report *report;
    size_t name_column, level_limit;
    bool has_unicode;
    struct kinship *kin;
    VEC(bool) levels;         /* Whether a line runs down each level of the current row. */
    VEC(size_t) level_counts; /* By depth, on the path to the current row. */
    struct text_lines *lines;
    struct interner names;
    struct id_map next_rows; /* By name: a row that has followed it, or SEVERAL if they differ. */
};

static void drawing_release(struct drawing *drawing)
{
    memory_cleanup(&drawing->kin);
    vec_release(&drawing->levels);
    vec_release(&drawing->level_counts);
    interner_release(&drawing->names);
    id_map_release(&drawing->next_rows);
}

static struct kinship *find_kinship(const struct report *report, size_t *depth_out)
{
    const struct report_row *rows = report->rows.items;
    struct kinship *kin = memory_alloc(report->rows.count, sizeof *kin);
    VEC_EACH(row, &report->rows)
        *depth_out = MAX(*depth_out, row->depth);
    CLEANUP(memory_cleanup) bool *seen = memory_alloc(*depth_out + 2, sizeof *seen);
    for (size_t i = report->rows.count; i-- > 0;) {
        kin[i].has_next_sibling = seen[rows[i].depth];
        kin[i].is_only_child = i > 0 && rows[i - 1].depth < rows[i].depth && !seen[rows[i].depth];
        seen[rows[i].depth] = true;
        seen[rows[i].depth + 1] = false;
    }
    return kin;
}

/* How many rows from `first` on only repeat those before them. The last turn stays in view. */
static size_t count_repeats(const struct drawing *drawing, size_t first)
{
    const struct report_row *rows = drawing->report->rows.items;
    for (size_t period = 1; period <= MIN(first, PERIOD_LIMIT); period++) {
        if (rows[first - period].depth + period != rows[first].depth)
            break;
        size_t end = first;
        while (end < drawing->report->rows.count && drawing->kin[end].is_only_child &&
               cell_compare(&rows[end].cells[drawing->name_column],
                            &rows[end - period].cells[drawing->name_column]) == 0)
            end++;
        size_t count = (end - first) / period * period;
        if (count >= period + LEAST_FOLDED_COUNT)
            return count - period;
    }
    return 0;
}

/* Whether two rows show the same, but for their shares. */
static bool are_alike(const struct report *report, size_t one, size_t other)
{
    const struct report_row *rows = report->rows.items;
    for (size_t i = 0; i < report->columns.count; i++) {
        const struct column *column = &report->columns.items[i];
        if (column->style != STYLE_SHARE && !(column->flags & COLUMN_DATA_ONLY) &&
            cell_compare(&rows[one].cells[i], &rows[other].cells[i]) != 0)
            return false;
    }
    return true;
}

static uint32_t name_id(struct drawing *drawing, size_t row)
{
    const struct cell *name = &drawing->report->rows.items[row].cells[drawing->name_column];
    return interner_add_string(&drawing->names, name->type == CELL_TEXT ? name->text : "");
}

static bool follows_its_parent(const struct report *report, size_t row)
{
    return row > 0 && report->rows.items[row].depth > report->rows.items[row - 1].depth;
}

/* Whether its parent's name has had this one caller wherever it was shown. */
static bool is_known(struct drawing *drawing, size_t row)
{
    if (!follows_its_parent(drawing->report, row) || !drawing->kin[row].is_only_child)
        return false;
    uint32_t shown = id_map_get(&drawing->next_rows, name_id(drawing, row - 1));
    return shown && shown != SEVERAL && are_alike(drawing->report, shown, row);
}

static void note_shown(struct drawing *drawing, size_t row)
{
    if (!follows_its_parent(drawing->report, row) || is_known(drawing, row))
        return;
    uint32_t parent = name_id(drawing, row - 1);
    bool is_first = !id_map_get(&drawing->next_rows, parent) && drawing->kin[row].is_only_child;
    id_map_put(&drawing->next_rows, parent, is_first ? (uint32_t)row : SEVERAL);
}

/* How many rows from `first` on can be read off further up, in one way. The last stays in view. */
static size_t count_known(struct drawing *drawing, size_t first)
{
    const struct report *report = drawing->report;
    size_t count = 0;
    while (report->rows.items[first].depth > ALWAYS_SHOWN_DEPTH &&
           first + count < report->rows.count && is_known(drawing, first + count))
        count++;
    return count >= LEAST_FOLDED_COUNT ? count - 1 : 0;
}

/* What stands for the rows from `first` on, or NULL if that row is shown. */
static const char *find_fold(struct drawing *drawing, size_t first, size_t *count_out)
{
    struct arena *arena = &drawing->lines->arena;
    if ((*count_out = count_repeats(drawing, first)))
        return arena_printf(arena, "[%zu more frames of this recursion]", *count_out);
    if ((*count_out = count_known(drawing, first)))
        return arena_printf(arena, "[%zu callers, as above]", *count_out);
    return NULL;
}

static const char *draw_branches(const struct drawing *drawing, bool forks)
{
    static const char *const pieces[2][2][2] = {
        {{"  ", "| "}, {"`-", "|-"}},
        {{"  ", "│ "}, {"└ ", "├ "}},
    };
    CLEANUP(text_release) struct text text = {0};
    size_t count = drawing->levels.count, first = 0;
    if (count > drawing->level_limit) {
        first = count - drawing->level_limit + 2;
        text_printf(&text, "+%-3zu", first);
    }
    for (size_t i = first; i < count; i++)
        text_append_string(
            &text, pieces[drawing->has_unicode][forks && i + 1 == count][drawing->levels.items[i]]);
    return arena_copy_string(&drawing->lines->arena, text_string(&text));
}

static void add_tree_line(struct drawing *drawing, size_t index, size_t folded_count,
                          const char *fold)
{
    const struct report_row *row = &drawing->report->rows.items[index];
    size_t last_depth = row->depth + (folded_count ? folded_count - 1 : 0);
    VEC_EXTEND(&drawing->level_counts, last_depth + 1);
    drawing->levels.count = row->depth ? drawing->level_counts.items[row->depth - 1] : 0;
    bool is_aligned = drawing->lines->aligns_only_children && drawing->kin[index].is_only_child;
    bool forks = row->depth == 1 || (row->depth > 1 && !is_aligned);
    if (forks)
        VEC_PUSH(&drawing->levels, drawing->kin[index].has_next_sibling);
    drawing->level_counts.items[last_depth] = drawing->levels.count;
    VEC_PUSH(&drawing->lines->list,
             (struct text_line){fold ? NULL : row, fold, draw_branches(drawing, forks)});
}

static void plan_tree(const struct report *report, size_t name_column,
                      const struct os_terminal *terminal, struct text_lines *out)
{
    size_t depth = 0, fitting_levels = MAX(terminal->columns / COLUMNS_PER_LEVEL, 4);
    CLEANUP(drawing_release)
    struct drawing drawing = {
        .report = report,
        .name_column = name_column,
        .level_limit = terminal->columns ? MIN(fitting_levels, LEVEL_LIMIT) : LEVEL_LIMIT,
        .has_unicode = terminal->has_unicode,
        .kin = find_kinship(report, &depth),
        .lines = out,
    };
    out->aligns_only_children = depth > drawing.level_limit;
    for (size_t i = 0; i < report->rows.count;) {
        size_t folded_count = 0;
        const char *fold = report->shows_every_row ? NULL : find_fold(&drawing, i, &folded_count);
        add_tree_line(&drawing, i, folded_count, fold);
        if (report->repeats_chains && !fold)
            note_shown(&drawing, i);
        i += MAX(folded_count, 1);
    }
}

static size_t height_of(const struct report_row *row)
{
    size_t height = 1 + (row->heading ? 2 : 0) + (row->note != NULL);
    for (const char *at = row->note; at && *at; at++)
        height += *at == '\n';
    return height;
}

/* Widens the window from the focus, both ways in turn, until the terminal is full. */
static void find_window(const struct report *report, const struct os_terminal *terminal,
                        struct text_lines *out)
{
    const struct report_row *rows = report->rows.items;
    size_t count = report->rows.count, first = 0;
    while (first < count && !(rows[first].flags & ROW_FOCUS))
        first++;
    if (first == count || !terminal->is_terminal || report->shows_every_row)
        return;
    size_t room =
        MAX(terminal->rows, FRAME_LINE_COUNT + LEAST_WINDOW_LINE_COUNT) - FRAME_LINE_COUNT;
    size_t end = first;
    for (size_t height = 0; height < room && (first > 0 || end < count);) {
        if (end < count)
            height += height_of(&rows[end++]);
        if (first > 0)
            height += height_of(&rows[--first]);
    }
    out->above_count = first;
    out->below_count = count - end;
}

void text_lines_plan(const struct report *report, size_t name_column,
                     const struct os_terminal *terminal, struct text_lines *out)
{
    *out = (struct text_lines){0};
    if (report->is_tree) {
        plan_tree(report, name_column, terminal, out);
        return;
    }
    find_window(report, terminal, out);
    for (size_t i = out->above_count; i < report->rows.count - out->below_count; i++)
        VEC_PUSH(&out->list, (struct text_line){.row = &report->rows.items[i], .branches = ""});
}

void text_lines_release(struct text_lines *lines)
{
    vec_release(&lines->list);
    arena_release(&lines->arena);
}
