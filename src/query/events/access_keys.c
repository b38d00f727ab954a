/* access_keys.c: the keys of the memory access that a precise sample caught. */
#include <inttypes.h>

#include "analysis/data_source.h"
#include "query/key.h"

#define CACHE_LINE_MASK (~UINT64_C(63))

static const struct data_access_row *access_of(const struct key_use *use,
                                               const struct sample_row *sample)
{
    const struct data_access_row *accesses = profile_rows(use->profile, TABLE_DATA_ACCESSES);
    return &accesses[sample->data_access];
}

static uint64_t address_of(const struct key_use *use, const struct sample_row *sample)
{
    return access_of(use, sample)->data_vaddr;
}

static struct cell show_address(const struct key_use *use, uint64_t raw)
{
    return raw ? cell_text(arena_printf(use->arena, "0x%" PRIx64, raw)) : (struct cell){0};
}

const struct key data_address_key = {
    .column = {"data_address", "Data address", STYLE_NUMBER, COLUMN_RISING,
               "The address that a precise memory sample, or a page fault, accessed"},
    .flags = KEY_OF_EVENTS,
    .sample_columns = COLUMN_OF(sample, data_access),
    .of_sample = address_of,
    .show = show_address,
};

static uint64_t line_of(const struct key_use *use, const struct sample_row *sample)
{
    return address_of(use, sample) & CACHE_LINE_MASK;
}

const struct key cache_line_key = {
    .column = {"cache_line", "Cache line", STYLE_NUMBER, COLUMN_RISING,
               "That address, rounded down to 64 bytes"},
    .flags = KEY_OF_EVENTS,
    .sample_columns = COLUMN_OF(sample, data_access),
    .of_sample = line_of,
    .show = show_address,
};

static uint64_t source_of(const struct key_use *use, const struct sample_row *sample)
{
    return access_of(use, sample)->source;
}

static struct cell show_level(const struct key_use *use, uint64_t raw)
{
    const char *level = data_source_level(raw, use->arena);
    return level ? cell_text(level) : (struct cell){0};
}

const struct key level_key = {
    .column = {"level", "Level", STYLE_TEXT, COLUMN_OPTIONAL | COLUMN_KEPT_LONGER,
               "Where the data was found: L1, LFB, L2, L3, RAM and others"},
    .flags = KEY_OF_EVENTS,
    .sample_columns = COLUMN_OF(sample, data_access),
    .of_sample = source_of,
    .show = show_level,
};

/* One more than the cycles, so that 0 is no access. */
static uint64_t latency_of(const struct key_use *use, const struct sample_row *sample)
{
    return sample->data_access ? (uint64_t)access_of(use, sample)->latency_cycles + 1 : 0;
}

static struct cell show_latency(const struct key_use *use, uint64_t raw)
{
    (void)use;
    return raw ? cell_integer((int64_t)raw - 1) : (struct cell){0};
}

const struct key latency_key = {
    .column = {"latency", "Latency", STYLE_NUMBER, 0,
               "The cycles that the access took, or 0 where the CPU does not say"},
    .flags = KEY_OF_EVENTS,
    .sample_columns = COLUMN_OF(sample, data_access),
    .of_sample = latency_of,
    .show = show_latency,
};
