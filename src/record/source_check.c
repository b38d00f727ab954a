/* source_check.c: see source_check.h. */
#include "record/source_check.h"

#include <md5.h>
#include <string.h>

#include "base/os_file.h"
#include "base/units.h"

static const uint64_t SOURCE_LIMIT_BYTES = 16 * MIB;

static bool has_digest(const struct text *text, const uint8_t *md5)
{
    MD5_CTX context;
    uint8_t digest[MD5_DIGEST_LENGTH];
    MD5Init(&context);
    MD5Update(&context, (const uint8_t *)text_string(text), text->length);
    MD5Final(digest, &context);
    return memcmp(digest, md5, sizeof digest) == 0;
}

enum source_state source_check_read(const char *path, const uint8_t *md5, uint64_t built_ns,
                                    struct text *out)
{
    struct os_file_info info;
    if (!os_file_info(path, &info))
        return SOURCE_NOT_FOUND;
    if (!info.is_regular || info.size_bytes == 0) /* The files under /proc state no size. */
        return SOURCE_NOT_TEXT;
    if (info.size_bytes > SOURCE_LIMIT_BYTES)
        return SOURCE_TOO_LARGE;
    CLEANUP(error_cleanup) struct error *error = os_file_read(path, SOURCE_LIMIT_BYTES, out);
    if (error)
        return SOURCE_NOT_FOUND;
    if (strlen(text_string(out)) != out->length)
        return SOURCE_NOT_TEXT;
    if (!md5)
        return built_ns && info.modified_ns > built_ns ? SOURCE_NEWER : SOURCE_CURRENT;
    return has_digest(out, md5) ? SOURCE_CURRENT : SOURCE_CHANGED;
}
