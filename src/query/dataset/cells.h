/* cells.h: how a dataset's tables show what several of them hold. What is absent is an empty cell.
 */
#pragma once

#include <inttypes.h>

#include "query/dataset/table.h"

#define ROW_OF(data, table, row, id) \
    ((const struct row##_row *)profile_rows((data)->profile, table) + (id))

static inline struct cell id_cell(uint64_t id)
{
    return annotation_id_cell(id);
}

static inline struct cell text_cell(const char *text)
{
    return *text ? cell_text(text) : (struct cell){0};
}

static inline struct cell string_cell(const struct dataset *data, uint32_t string)
{
    return annotation_text_cell(data->profile, string);
}

static inline struct cell name_cell(const struct dataset *data, uint32_t string)
{
    return cell_text(annotation_name(data->profile, string));
}

/* Text, as in reports: a kernel's address is beyond a signed integer. */
static inline struct cell address_cell(struct dataset *data, uint64_t address)
{
    return address ? cell_text(arena_printf(&data->cell_texts, "0x%" PRIx64, address))
                   : (struct cell){0};
}

static inline struct cell track_cell(const struct dataset *data, uint32_t track)
{
    return track ? name_cell(data, ROW_OF(data, TABLE_TRACKS, track, track)->name)
                 : (struct cell){0};
}

static inline struct cell fiber_cell(struct dataset *data, uint32_t fiber)
{
    const struct key_use use = {.profile = data->profile, .arena = &data->cell_texts};
    return fiber_key.show(&use, fiber);
}
