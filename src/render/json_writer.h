/* json_writer.h: builds JSON text, and places its commas. A zeroed writer is empty.
 * `name` is that of the member to write, or NULL for an item of an array. */
#pragma once

#include "base/text.h"
#include "query/report.h"

struct json {
    struct text text;
    bool needs_comma;
    bool packs_lists; /* The reader asked for that. It is for the callers to see. */
};

void json_release(struct json *json);

void json_open_object(struct json *json, const char *name);
void json_close_object(struct json *json);
void json_open_array(struct json *json, const char *name);
void json_close_array(struct json *json);

/* Null for an empty cell, and for a number that is not finite. */
void json_cell(struct json *json, const char *name, struct cell cell);
void json_bool(struct json *json, const char *name, bool value);
/* Rounded to a ten-thousandth of a percent. */
void json_percent(struct json *json, const char *name, uint64_t part, uint64_t whole);

/* `number`, with a point before its last `decimal_count` digits. */
void json_decimal(struct json *json, const char *name, int64_t number, size_t decimal_count);
/* Puts the next item or member on a new line. */
void json_start_line(struct json *json);

/* A count of tenths, which is rounded, and must not be negative. */
static inline uint64_t json_round_tenths(double tenths)
{
    return (uint64_t)(int64_t)(MIN(tenths, 1e18) + 0.5);
}

void json_tenths(struct json *json, const char *name, double tenths);

/* A long list of whole numbers as one text, which docs/api.md describes. It is several times
 * shorter than an array, and far quicker to write and to read. Between these two, each call of
 * json_pack() adds a record of `count` numbers. `latest` starts as zeros, and holds the last. */
void json_open_packed(struct json *json, const char *name);
void json_pack(struct json *json, const uint64_t *record, uint64_t *latest, size_t count);
void json_close_packed(struct json *json);

static inline void json_null(struct json *json, const char *name)
{
    json_cell(json, name, (struct cell){0});
}

/* Null for NULL. */
static inline void json_text(struct json *json, const char *name, const char *text)
{
    json_cell(json, name, text ? cell_text(text) : (struct cell){0});
}

static inline void json_count(struct json *json, const char *name, uint64_t count)
{
    json_cell(json, name, cell_integer((int64_t)count));
}

static inline void json_seconds(struct json *json, const char *name, uint64_t time_ns)
{
    json_cell(json, name, cell_duration((int64_t)time_ns));
}

/* A value alone, with no name and no comma. */
void json_append_cell(struct text *out, struct cell cell);
