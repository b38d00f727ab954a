/* data_text.h: what CSV and JSON share. */
#pragma once

#include "base/text.h"
#include "query/report.h"

static inline bool data_text_has_column(const struct column *column)
{
    return !(column->flags & COLUMN_TEXT_ONLY);
}

/* Appends `number` with a point before its last `decimal_count` digits. */
void data_text_append_decimal(struct text *out, int64_t number, size_t decimal_count);

/* Appends a numeric cell, with a duration as exact seconds. False, and nothing, for any other cell,
 * and for a number that is not finite. */
bool data_text_append_number(struct text *out, const struct cell *cell);

/* Writes and empties the buffer, if it is worth a write or `is_last`. */
void data_text_flush(struct text *buffer, bool is_last, FILE *out);
