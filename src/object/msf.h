/* msf.h: the container of a PDB: numbered streams, each scattered over the file in blocks.
 * Threads: an open file never changes, so any number may share it. */
#pragma once

#include "base/arena.h"
#include "base/cursor.h"
#include "object/pe.h"

/* The streams that have fixed numbers. */
enum msf_fixed_stream {
    MSF_INFO = 1,
    MSF_TYPES = 2,
    MSF_DEBUG = 3,
    MSF_IDS = 4,
};

struct msf;

struct msf_stream {
    const struct msf *file;
    struct bytes blocks; /* Their numbers. */
    uint32_t size_bytes;
};

/* Checks that every stream lies inside the file. */
struct error *msf_open(const char *path, struct msf **out);
void msf_close(struct msf *file);
DEFINE_CLEANUP(msf, msf_close)

const char *msf_path(const struct msf *file);
const struct os_mapping *msf_mapping(const struct msf *file);
/* The GUID and age, as the build id of the PE file has them. */
struct bytes msf_id(const struct msf *file);
/* The error for a file whose contents make no sense. */
struct error *msf_damaged(const struct msf *file);

/* Empty if there is none. */
struct msf_stream msf_stream(const struct msf *file, uint32_t number);
/* Over bytes of the file, or over a copy in `arena` where the blocks are not neighbours. It has
 * failed if the stream is too short. */
struct cursor msf_read(const struct msf_stream *stream, uint64_t offset_bytes, uint64_t size_bytes,
                       struct arena *arena);
