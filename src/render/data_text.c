#include "render/data_text.h"

#include <math.h>

#include "base/real_text.h"
#include "base/units.h"

/* By hand, because printf() took most of the time of a tree with a million rows. */
void data_text_append_decimal(struct text *out, int64_t number, size_t decimal_count)
{
    char digits[32], *end = digits + sizeof digits, *at = end;
    uint64_t rest = number < 0 ? -(uint64_t)number : (uint64_t)number;
    for (size_t i = 0; rest || i <= decimal_count; i++, rest /= 10) {
        if (i == decimal_count && i > 0)
            *--at = '.';
        *--at = (char)('0' + rest % 10);
    }
    if (number < 0)
        *--at = '-';
    text_append(out, at, (size_t)(end - at));
}

bool data_text_append_number(struct text *out, const struct cell *cell)
{
    if (cell->type == CELL_INTEGER)
        data_text_append_decimal(out, cell->integer, 0);
    else if (cell->type == CELL_DURATION && cell->integer % (int64_t)NS_PER_US == 0)
        data_text_append_decimal(out, cell->integer / (int64_t)NS_PER_US, 6);
    else if (cell->type == CELL_DURATION)
        data_text_append_decimal(out, cell->integer, 9);
    else if (cell->type == CELL_REAL && isfinite(cell->real))
        text_append_string(out, real_text(cell->real).digits);
    else
        return false;
    return true;
}

void data_text_flush(struct text *buffer, bool is_last, FILE *out)
{
    if (!is_last && buffer->length < 64 * KIB)
        return;
    fwrite(text_string(buffer), 1, buffer->length, out);
    text_set_length(buffer, 0);
}
