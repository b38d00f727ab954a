/* source_check.c: see source_check.h. */
#include "record/resolve/source_check.h"

#include <md5.h>
#include <sha1.h>
#include <sha2.h>
#include <string.h>

#include "base/os_file.h"
#include "base/units.h"
#include "base/user_text.h"

static const uint64_t SOURCE_LIMIT_BYTES = 16 * MIB;

static bool has_checksum(const struct text *text, const struct debug_checksum *checksum)
{
    const uint8_t *bytes = (const uint8_t *)text_string(text);
    uint8_t digest[DEBUG_SHA256_BYTES];
    if (checksum->size_bytes == DEBUG_MD5_BYTES) {
        MD5_CTX context;
        MD5Init(&context);
        MD5Update(&context, bytes, text->length);
        MD5Final(digest, &context);
    } else if (checksum->size_bytes == DEBUG_SHA1_BYTES) {
        SHA1_CTX context;
        SHA1Init(&context);
        SHA1Update(&context, bytes, text->length);
        SHA1Final(digest, &context);
    } else {
        SHA2_CTX context;
        SHA256Init(&context);
        SHA256Update(&context, bytes, text->length);
        SHA256Final(digest, &context);
    }
    return memcmp(digest, checksum->bytes, checksum->size_bytes) == 0;
}

/* A checkout on the other system has the same lines, with that system's line ends. */
static bool has_checksum_anywhere(const struct text *text, const struct debug_checksum *checksum)
{
    CLEANUP(text_release) struct text other = {0};
    const char *end = strstr(text_string(text), "\r\n") ? "\r\n" : "\n";
    const char *at = text_string(text);
    for (const char *found; (found = strstr(at, end)); at = found + strlen(end)) {
        text_append(&other, at, (size_t)(found - at));
        text_append_string(&other, end[1] ? "\n" : "\r\n");
    }
    text_append_string(&other, at);
    return has_checksum(text, checksum) || has_checksum(&other, checksum);
}

enum source_state source_check_read(const char *path, const struct debug_checksum *checksum,
                                    uint64_t built_ns, struct text *out)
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
    CLEANUP(text_release) struct text decoded = {0};
    if (!user_text_decode((struct bytes){(const uint8_t *)out->data, out->length}, &decoded))
        return SOURCE_NOT_TEXT;
    if (!checksum)
        return built_ns && info.modified_ns > built_ns ? SOURCE_NEWER : SOURCE_CURRENT;
    /* An editor may have saved the same text in another encoding. */
    bool is_same =
        has_checksum_anywhere(out, checksum) || has_checksum_anywhere(&decoded, checksum);
    return is_same ? SOURCE_CURRENT : SOURCE_CHANGED;
}
