/* column_packer.h: compresses the plain bytes of columns. A zeroed packer is ready.
 * Threads: give each its own. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/text.h"

struct column_packer {
    struct ZSTD_CCtx_s *compressor;
    struct text packed, trial;
};

/* What suited one column of numbers lately. A zeroed one knows nothing. */
struct packing_habit {
    uint8_t uses_left; /* Until both ways are tried again. */
    bool seeks_repeats;
};

void column_packer_release(struct column_packer *packer);

/* These give a zstd frame, valid until the next call, or `plain` itself if that is no larger. */
const struct text *column_packer_pack_texts(struct column_packer *packer, const struct text *plain);
const struct text *column_packer_pack_numbers(struct column_packer *packer,
                                              const struct text *plain,
                                              struct packing_habit *habit);
