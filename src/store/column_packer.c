#include "store/column_packer.h"

#define ZSTD_STATIC_LINKING_ONLY /* For the switch that keeps entropy coding at negative levels. \
                                  */
#include <zstd.h>

enum {
    WORTH_COMPRESSING_BYTES = 32,
    TEXT_LEVEL = 3,
    REPEATS_LEVEL = 1,
    /* This low, zstd all but gives up its search. In times and durations it finds only repeats by
     * chance, which take most of its time and more room than the bytes that they stand for. */
    ENTROPY_LEVEL = -4096,
    /* Shorter columns take too little time to matter, so they get the smaller of both ways. */
    HABIT_LEAST_BYTES = 4096,
    HABIT_USE_COUNT = 31,
    /* The search must save a byte in so many to be worth its time. */
    BYTES_PER_GAIN = 16,
};

void column_packer_release(struct column_packer *packer)
{
    ZSTD_freeCCtx(packer->compressor);
    text_release(&packer->packed);
    text_release(&packer->trial);
    *packer = (struct column_packer){0};
}

static const struct text *pack(struct column_packer *packer, const struct text *plain, int level,
                               struct text *out)
{
    if (plain->length < WORTH_COMPRESSING_BYTES)
        return plain;
    if (!packer->compressor)
        packer->compressor = ZSTD_createCCtx();
    if (!packer->compressor)
        return plain;
    ZSTD_CCtx_reset(packer->compressor, ZSTD_reset_session_only);
    ZSTD_CCtx_setParameter(packer->compressor, ZSTD_c_compressionLevel, level);
    ZSTD_CCtx_setParameter(packer->compressor, ZSTD_c_literalCompressionMode, ZSTD_ps_enable);
    text_set_length(out, 0);
    size_t size_bytes = ZSTD_compress2(packer->compressor, text_reserve(out, plain->length),
                                       plain->length - 1, plain->data, plain->length);
    if (ZSTD_isError(size_bytes))
        return plain;
    text_set_length(out, size_bytes);
    return out;
}

const struct text *column_packer_pack_texts(struct column_packer *packer, const struct text *plain)
{
    return pack(packer, plain, TEXT_LEVEL, &packer->packed);
}

const struct text *column_packer_pack_numbers(struct column_packer *packer,
                                              const struct text *plain, struct packing_habit *habit)
{
    bool is_long = plain->length >= HABIT_LEAST_BYTES;
    if (is_long && habit->uses_left) {
        habit->uses_left--;
        return pack(packer, plain, habit->seeks_repeats ? REPEATS_LEVEL : ENTROPY_LEVEL,
                    &packer->packed);
    }
    const struct text *by_entropy = pack(packer, plain, ENTROPY_LEVEL, &packer->packed);
    const struct text *by_repeats = pack(packer, plain, REPEATS_LEVEL, &packer->trial);
    bool is_worth_it = by_repeats->length + plain->length / BYTES_PER_GAIN <= by_entropy->length;
    if (is_long)
        *habit = (struct packing_habit){HABIT_USE_COUNT, is_worth_it};
    return by_repeats->length < by_entropy->length ? by_repeats : by_entropy;
}
