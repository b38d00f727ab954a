/* layout.h: finds a result's committed blocks, from its index or by walking the file. */
#pragma once

#include "base/arena.h"
#include "base/vec.h"
#include "store/block.h"
#include "store/page_trail.h"

enum store_condition {
    STORE_WHOLE,
    STORE_UNFINISHED, /* No index: the file is cut short, or its writer did not finish. */
    STORE_DAMAGED,    /* A checksum failed, and all from that commit on is left out. */
};

struct store_layout {
    struct bytes file;
    struct page_trail *trail;
    VEC(struct store_block) blocks; /* Up to and with the last sound commit. */
    uint64_t committed_bytes;
    uint64_t text_bytes; /* What the texts and blobs of its dictionaries unpack to. */
    enum store_condition condition;
    uint64_t damage_offset;
    struct arena payloads;
};

/* Checks the payloads of dictionary blocks. Those of the others are checked when read.
 * Borrows `trail`, which is that of the file, or NULL. */
void layout_find(struct bytes file, struct page_trail *trail, struct store_layout *out);
void layout_release(struct store_layout *layout);

/* Checks what layout_find() took on trust: every byte of every block. */
struct error *layout_verify(const struct store_layout *layout);

/* The payload of an index block that starts at `file_offset`. `entries` is every block header. */
void layout_write_index(const struct text *entries, uint64_t file_offset, struct text *out);
