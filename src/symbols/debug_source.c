#include "symbols/debug_source.h"

#include "base/path.h"

/* Microsoft's compiler may write a path in any case. */
static bool contains_any(const char *text, const char *const *parts)
{
    while (*parts && !text_contains_ignoring_case(text, *parts))
        parts++;
    return *parts;
}

static bool holds_intrinsics(const char *path)
{
    static const char *const compilers[] = {"/gcc/",        "/clang/",        "/msvc/",
                                            "/vc/include/", "/windows kits/", NULL};
    /* The last three wrap the intrinsics in classes, such as F32vec8. */
    static const char *const headers[] = {"intrin.h", "intrin0.", "/dvec.h",
                                          "/fvec.h",  "/ivec.h",  NULL};
    return (contains_any(path, headers) && contains_any(path, compilers)) ||
           strstr(path, "/stdarch/crates/core_arch/");
}

const struct debug_source *debug_source_create(struct text *path, struct bytes checksum,
                                               struct arena *arena)
{
    path_normalise(path);
    struct debug_source *source = ARENA_ARRAY(arena, struct debug_source, 1);
    source->path = arena_copy_string(arena, text_string(path));
    source->holds_intrinsics = holds_intrinsics(source->path);
    size_t size_bytes = checksum.size_bytes;
    if (size_bytes == DEBUG_MD5_BYTES || size_bytes == DEBUG_SHA1_BYTES ||
        size_bytes == DEBUG_SHA256_BYTES) {
        source->checksum.size_bytes = (uint8_t)size_bytes;
        memcpy(source->checksum.bytes, checksum.data, size_bytes);
    }
    return source;
}
