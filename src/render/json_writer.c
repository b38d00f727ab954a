#include "render/json_writer.h"

#include <inttypes.h>
#include <math.h>

#include "base/leb.h"
#include "base/utf8.h"
#include "render/data_text.h"

/* JSON has no way to hold invalid UTF-8, so such a byte is spelt \xNN, as in the other formats. */
static void append_string(struct text *out, const char *text)
{
    text_append_char(out, '"');
    while (*text) {
        const char *plain = text;
        while (*text >= ' ' && *text <= '~' && *text != '"' && *text != '\\')
            text++;
        text_append(out, plain, (size_t)(text - plain));
        if (!*text)
            break;
        struct utf8_character character = utf8_first(text);
        if (!character.is_valid)
            text_printf(out, "\\\\x%02" PRIx32, character.code);
        else if (utf8_is_control(character.code))
            text_printf(out, "\\u%04" PRIx32, character.code);
        else if (character.size_bytes == 1)
            text_printf(out, "\\%c", *text);
        else
            text_append(out, text, character.size_bytes);
        text += character.size_bytes;
    }
    text_append_char(out, '"');
}

void json_append_cell(struct text *out, struct cell cell)
{
    if (cell.type == CELL_TEXT)
        append_string(out, cell.text);
    else if (!data_text_append_number(out, &cell))
        text_append_string(out, "null");
}

void json_release(struct json *json)
{
    text_release(&json->text);
}

static struct text *start_value(struct json *json, const char *name)
{
    if (json->needs_comma)
        text_append_char(&json->text, ',');
    json->needs_comma = true;
    if (name) {
        append_string(&json->text, name);
        text_append_char(&json->text, ':');
    }
    return &json->text;
}

static void open_with(struct json *json, const char *name, char bracket)
{
    text_append_char(start_value(json, name), bracket);
    json->needs_comma = false;
}

static void close_with(struct json *json, char bracket)
{
    text_append_char(&json->text, bracket);
    json->needs_comma = true;
}

void json_open_object(struct json *json, const char *name)
{
    open_with(json, name, '{');
}

void json_close_object(struct json *json)
{
    close_with(json, '}');
}

void json_open_array(struct json *json, const char *name)
{
    open_with(json, name, '[');
}

void json_close_array(struct json *json)
{
    close_with(json, ']');
}

void json_open_packed(struct json *json, const char *name)
{
    open_with(json, name, '"');
}

void json_pack(struct json *json, const uint64_t *record, uint64_t *latest, size_t count)
{
    enum {
        DIGIT_BITS = 5,
        BASE = 1 << DIGIT_BITS,
        DIGIT_LIMIT = 64 / DIGIT_BITS + 1
    };
    char *at = text_reserve(&json->text, count * DIGIT_LIMIT);
    for (size_t i = 0; i < count; i++) {
        uint64_t code = leb_zigzag(record[i] - latest[i]);
        latest[i] = record[i];
        for (; code >= BASE; code >>= DIGIT_BITS)
            *at++ = (char)(']' + code % BASE);
        *at++ = (char)('0' + code);
    }
    text_set_length(&json->text, (size_t)(at - json->text.data));
}

void json_close_packed(struct json *json)
{
    close_with(json, '"');
}

void json_cell(struct json *json, const char *name, struct cell cell)
{
    json_append_cell(start_value(json, name), cell);
}

void json_bool(struct json *json, const char *name, bool value)
{
    text_append_string(start_value(json, name), value ? "true" : "false");
}

void json_decimal(struct json *json, const char *name, int64_t number, size_t decimal_count)
{
    data_text_append_decimal(start_value(json, name), number, decimal_count);
}

void json_start_line(struct json *json)
{
    text_append_char(start_value(json, NULL), '\n');
    json->needs_comma = false;
}

void json_percent(struct json *json, const char *name, uint64_t part, uint64_t whole)
{
    double scaled = fmin(report_percent(part, whole) * 1e4, 1e18);
    data_text_append_decimal(start_value(json, name), llround(scaled), 4);
}

void json_tenths(struct json *json, const char *name, double tenths)
{
    int64_t rounded = (int64_t)json_round_tenths(tenths);
    bool is_whole = rounded % 10 == 0;
    data_text_append_decimal(start_value(json, name), is_whole ? rounded / 10 : rounded, !is_whole);
}
