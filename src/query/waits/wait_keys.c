/* wait_keys.c: the keys that say why a thread was off its CPU, and how many others could run. */
#include <math.h>

#include "query/key.h"
#include "query/waits/activity.h"
#include "query/waits/wait_names.h"
#include "query/waits/wait_rows.h"

static uint64_t reason_of(const struct key_use *use, const struct sample_row *sample)
{
    (void)use;
    return wait_sample_state(sample);
}

static struct cell show_reason(const struct key_use *use, uint64_t raw)
{
    (void)use;
    if (raw == 0 || raw == WAIT_SAMPLE_READY)
        return cell_text(raw ? "ready" : "running");
    return cell_text(wait_reason_name((uint32_t)raw - 1));
}

static void spell_reason(const struct key_use *use, uint64_t raw, struct spellings *out)
{
    (void)use;
    if (raw == 1 + REASON_IO)
        VEC_PUSH(&out->texts, "io");
}

const struct key reason_key = {
    .column = {"reason", "Reason", STYLE_TEXT, 0,
               "Why a thread was blocked, such as mutex or sleep; or running or ready"},
    .of_sample = reason_of,
    .sample_columns = COLUMN_OF(sample, flags),
    .show = show_reason,
    .spell = spell_reason,
};

static uint64_t object_of(const struct key_use *use, const struct sample_row *sample)
{
    (void)use;
    return wait_sample_state(sample) ? sample->cpu : 0;
}

static struct cell show_object(const struct key_use *use, uint64_t raw)
{
    return raw ? cell_text(wait_object_name(use->profile, (uint32_t)raw, use->arena))
               : (struct cell){0};
}

const struct key object_key = {
    .column = {"object", "Object", STYLE_PATH, 0,
               "What a thread waited for, by ITT name, symbol, file or address"},
    .of_sample = object_of,
    .sample_columns = COLUMN_OF(sample, flags) | COLUMN_OF(sample, cpu),
    .show = show_object,
};

static struct error *prepare_concurrency(struct key_use *use)
{
    if (!wait_rows_exist(use->profile))
        return error_new(ERROR_USAGE, "the key concurrency needs a result that was recorded with "
                                      "--analysis threading");
    struct query unfiltered = {
        .view = use->query->view,
        .from_ns = use->query->from_ns,
        .to_ns = use->query->to_ns,
        .has_to = use->query->has_to,
    };
    use->state = ARENA_ARRAY(use->arena, struct activity, 1);
    return activity_find(use->profile, &unfiltered, use->report, use->state);
}

static void release_concurrency(struct key_use *use)
{
    activity_release(use->state);
}

static uint64_t concurrency_of(const struct key_use *use, const struct sample_row *sample)
{
    const struct activity_bin *bin = activity_at(use->state, sample->time_ns);
    uint64_t count = bin ? (uint64_t)llround(bin->running + bin->ready) : 0;
    return wait_sample_state(sample) ? count : MAX(count, 1);
}

static struct cell show_concurrency(const struct key_use *use, uint64_t raw)
{
    (void)use;
    return cell_integer((int64_t)raw);
}

const struct key concurrency_key = {
    .column = {"concurrency", "Concurrency", STYLE_NUMBER, COLUMN_RISING,
               "How many threads were running or ready at that moment; 1 is serial"},
    .prepare = prepare_concurrency,
    .release = release_concurrency,
    .of_sample = concurrency_of,
    .sample_columns = COLUMN_OF(sample, time_ns) | COLUMN_OF(sample, flags),
    .show = show_concurrency,
};
