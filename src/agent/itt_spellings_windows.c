/* itt_spellings_windows.c: ITT has each function that takes text twice: with an A in its name for
 * narrow text, and with a W for UTF-16. */
#include <string.h>
#include <windows.h>

#include "agent/itt.h"
#include "agent/os.h"
#include "base/cleanup.h"

enum {
    /* Most texts fit in this, and a fiber's stack may have room for little more. */
    SMALL_TEXT_BYTES = 384,
    /* One more than any use takes, so that a longer text is counted as cut. */
    LENGTH_LIMIT = MAX((int)WIRE_NAME_LIMIT_BYTES, (int)WIRE_DATA_LIMIT_BYTES) + 1,
    BYTES_PER_UNIT = 3,
};

bool itt_is_named(const struct itt_function *function, const char *name)
{
    const char *own = function->name;
    while (*own && *own == *name) {
        own++;
        name++;
    }
    return strcmp(own, name + (*name == 'A')) == 0;
}

struct narrow {
    char *text; /* NULL for NULL. */
    size_t page_bytes;
    char small[SMALL_TEXT_BYTES];
};

static void narrow_release(const struct narrow *narrow)
{
    if (narrow->text && narrow->page_bytes)
        os_pages_destroy(narrow->text, narrow->page_bytes);
}

/* A length of 0 asks for the text up to its NUL. */
static void convert(struct narrow *out, const wchar_t *wide, int64_t length)
{
    out->text = NULL;
    if (!wide)
        return;
    int count = (int)wcsnlen(wide, length > 0 ? (size_t)MIN(length, LENGTH_LIMIT) : LENGTH_LIMIT);
    int room_bytes = count * BYTES_PER_UNIT;
    out->page_bytes = room_bytes < SMALL_TEXT_BYTES ? 0 : (size_t)room_bytes + 1;
    out->text = out->page_bytes ? os_pages_create(out->page_bytes) : out->small;
    if (out->text)
        out->text[count ? WideCharToMultiByte(CP_UTF8, 0, wide, count, out->text, room_bytes, NULL,
                                              NULL)
                        : 0] = '\0';
}

/* Declares `name`, whose text is the wide one as UTF-8. */
#define NARROW(name, wide, length)              \
    CLEANUP(narrow_release) struct narrow name; \
    convert(&(name), wide, length)

const char *itt_narrowed(const void *wide_text)
{
    NARROW(narrow, wide_text, 0);
    const struct name *name = names_find(narrow.text, SIZE_MAX);
    return name ? name->text : NULL;
}

static void *domain_createW(const wchar_t *text)
{
    return itt_domain_create(itt_narrowed(text));
}

static void *string_handle_createW(const wchar_t *text)
{
    return itt_string_handle_create(itt_narrowed(text));
}

static void *counter_create_typedW(const wchar_t *text, const wchar_t *domain, enum itt_type type)
{
    return itt_counter_create_typed(itt_narrowed(text), itt_narrowed(domain), type);
}

static void *counter_createW(const wchar_t *text, const wchar_t *domain)
{
    return counter_create_typedW(text, domain, ITT_TYPE_U64);
}

static void *counter_createW_v3(const struct itt_domain *domain, const wchar_t *text,
                                enum itt_type type)
{
    return itt_counter_create_typed(itt_narrowed(text), itt_domain_text(domain), type);
}

static int event_createW(const wchar_t *text, int length)
{
    NARROW(name, text, length);
    return itt_event_create(name.text, 0);
}

static int thr_name_setW(const wchar_t *text, int length)
{
    NARROW(name, text, length);
    return itt_thr_name_set(name.text, 0);
}

static void thread_set_nameW(const wchar_t *text)
{
    thr_name_setW(text, 0);
}

static void metadata_str_addW(struct itt_domain *domain, struct wire_id id, struct itt_string *key,
                              const wchar_t *text, size_t length)
{
    NARROW(value, text, (int64_t)length);
    itt_metadata_str_add(domain, id, key, value.text, 0);
}

static void metadata_str_add_with_scopeW(struct itt_domain *domain, int scope,
                                         struct itt_string *key, const wchar_t *text, size_t length)
{
    NARROW(value, text, (int64_t)length);
    itt_metadata_str_add_with_scope(domain, scope, key, value.text, 0);
}

static int notify_sync_nameW(const void *object, const wchar_t *wide_type, int type_length,
                             const wchar_t *wide_name, int name_length)
{
    NARROW(type, wide_type, type_length);
    NARROW(name, wide_name, name_length);
    return itt_notify_sync_name(object, type.text, 0, name.text, 0);
}

static void sync_createW(const void *object, const wchar_t *type, const wchar_t *name)
{
    notify_sync_nameW(object, type, 0, name, 0);
}

static void sync_renameW(const void *object, const wchar_t *name)
{
    notify_sync_nameW(object, NULL, 0, name, 0);
}

const struct itt_function itt_wide_functions[] = {
    ITT_FUNCTION(domain_createW),
    {"frame_createW", domain_createW},
    ITT_FUNCTION(string_handle_createW),
    ITT_FUNCTION(counter_createW),
    ITT_FUNCTION(counter_create_typedW),
    ITT_FUNCTION(counter_createW_v3),
    ITT_FUNCTION(event_createW),
    ITT_FUNCTION(thr_name_setW),
    ITT_FUNCTION(thread_set_nameW),
    ITT_FUNCTION(metadata_str_addW),
    ITT_FUNCTION(metadata_str_add_with_scopeW),
    ITT_FUNCTION(notify_sync_nameW),
    ITT_FUNCTION(sync_createW),
    {"sync_set_nameW", sync_createW},
    ITT_FUNCTION(sync_renameW),
    {0},
};
