/* itt_metadata.c: metadata of every type, and the names of synchronisation objects. */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "agent/emit.h"
#include "agent/itt.h"
#include "base/cleanup.h"

enum {
    /* Most texts fit in this, and a fiber's stack may have room for little more. */
    SMALL_TEXT_BYTES = 512,
    /* One more than a record takes, so that a longer text is counted as cut. */
    LARGE_TEXT_BYTES = WIRE_DATA_LIMIT_BYTES + 1,
};

enum wire_type itt_read_number(enum itt_type type, const void *numbers, size_t index,
                               uint64_t *bits_out)
{
#define ITEM(c_type) \
    (*(c_type *)memcpy(&(c_type){0}, (const c_type *)numbers + index, sizeof(c_type)))
    switch (type) {
    case ITT_TYPE_S64:
        *bits_out = ITEM(uint64_t);
        return WIRE_TYPE_SIGNED;
    case ITT_TYPE_U32:
        *bits_out = ITEM(uint32_t);
        return WIRE_TYPE_UNSIGNED;
    case ITT_TYPE_S32:
        *bits_out = (uint64_t)ITEM(int32_t);
        return WIRE_TYPE_SIGNED;
    case ITT_TYPE_U16:
        *bits_out = ITEM(uint16_t);
        return WIRE_TYPE_UNSIGNED;
    case ITT_TYPE_S16:
        *bits_out = (uint64_t)ITEM(int16_t);
        return WIRE_TYPE_SIGNED;
    case ITT_TYPE_FLOAT:
        memcpy(bits_out, &(double){ITEM(float)}, sizeof *bits_out);
        return WIRE_TYPE_FLOAT;
    case ITT_TYPE_DOUBLE:
        *bits_out = ITEM(uint64_t);
        return WIRE_TYPE_DOUBLE;
    default:
        *bits_out = ITEM(uint64_t);
        return WIRE_TYPE_UNSIGNED;
    }
#undef ITEM
}

static struct emission metadata(struct itt_domain *domain, int scope, struct wire_id id,
                                struct itt_string *key)
{
    return (struct emission){
        .record = {.kind = WIRE_METADATA,
                   .detail = (uint8_t)scope,
                   .type = WIRE_TYPE_TEXT,
                   .name = itt_string_id(key),
                   .domain = itt_domain_id(domain)},
        .arguments.id = id,
    };
}

/* An array travels as 64-bit numbers. The recorder makes a text of it. */
static void send_array(struct emission emission, enum itt_type type, size_t count,
                       const void *numbers)
{
    uint64_t small[SMALL_TEXT_BYTES / sizeof(uint64_t)];
    count = MIN(count, LARGE_TEXT_BYTES / sizeof *small + 1);
    size_t size_bytes = count * sizeof *small;
    uint64_t *wide = size_bytes <= sizeof small ? small : os_pages_create(size_bytes);
    if (!wide)
        return;
    for (size_t i = 0; i < count; i++)
        emission.record.type = itt_read_number(type, numbers, i, &wide[i]);
    emission.data = wide;
    emission.data_bytes = size_bytes;
    emit(&emission);
    if (wide != small)
        os_pages_destroy(wide, size_bytes);
}

static void send_numbers(struct emission emission, enum itt_type type, size_t count,
                         const void *numbers)
{
    if (count > 1 && numbers) {
        send_array(emission, type, count, numbers);
    } else if (count > 0) {
        if (numbers)
            emission.record.type = itt_read_number(type, numbers, 0, &emission.arguments.value);
        emit(&emission);
    }
}

/* A size of 0 asks for the text up to its NUL. */
static void send_text(struct emission emission, const char *text, size_t size_bytes)
{
    size_bytes = size_bytes ? MIN(size_bytes, (size_t)LARGE_TEXT_BYTES) : LARGE_TEXT_BYTES;
    emission.data = text;
    emission.data_bytes = text ? strnlen(text, size_bytes) : 0;
    emit(&emission);
}

PRINTF_LIKE(2, 0)
static void send_formatted(struct emission emission, const char *format, va_list arguments)
{
    if (!emit_is_wanted())
        return;
    char small[SMALL_TEXT_BYTES];
    va_list again;
    va_copy(again, arguments);
    int length = format ? vsnprintf(small, sizeof small, format, arguments) : -1;
    char *large = length >= (int)sizeof small ? os_pages_create(LARGE_TEXT_BYTES + 1) : NULL;
    if (large)
        vsnprintf(large, LARGE_TEXT_BYTES + 1, format, again);
    va_end(again);
    emission.data = large ? large : small;
    emission.data_bytes = length < 0 ? 0 : strlen(emission.data);
    emit(&emission);
    if (large)
        os_pages_destroy(large, LARGE_TEXT_BYTES + 1);
}

static void metadata_add(struct itt_domain *domain, struct wire_id id, struct itt_string *key,
                         enum itt_type type, size_t count, const void *numbers)
{
    send_numbers(metadata(domain, WIRE_SCOPE_TASK, id, key), type, count, numbers);
}

static void metadata_add_with_scope(struct itt_domain *domain, int scope, struct itt_string *key,
                                    enum itt_type type, size_t count, const void *numbers)
{
    send_numbers(metadata(domain, scope, WIRE_NO_ID, key), type, count, numbers);
}

void itt_metadata_str_add(struct itt_domain *domain, struct wire_id id, struct itt_string *key,
                          const char *text, size_t size_bytes)
{
    send_text(metadata(domain, WIRE_SCOPE_TASK, id, key), text, size_bytes);
}

void itt_metadata_str_add_with_scope(struct itt_domain *domain, int scope, struct itt_string *key,
                                     const char *text, size_t size_bytes)
{
    send_text(metadata(domain, scope, WIRE_NO_ID, key), text, size_bytes);
}

static void formatted_metadata_add(struct itt_domain *domain, struct itt_string *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    send_formatted(metadata(domain, WIRE_SCOPE_TASK, WIRE_NO_ID, format), itt_string_text(format),
                   arguments);
    va_end(arguments);
}

static void formatted_metadata_add_overlapped(struct itt_domain *domain, struct wire_id id,
                                              struct itt_string *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    send_formatted(metadata(domain, WIRE_SCOPE_TASK, id, format), itt_string_text(format),
                   arguments);
    va_end(arguments);
}

static void describe_object(const void *object, const char *key, const char *text, int size_bytes)
{
    struct emission emission = {
        .record = {.kind = WIRE_SYNC_NAME, .type = WIRE_TYPE_TEXT, .name = names_id(key)},
        .arguments.value = (uintptr_t)object,
    };
    if (text)
        send_text(emission, text, (size_t)MAX(size_bytes, 0));
}

int itt_notify_sync_name(const void *object, const char *type, int type_bytes, const char *name,
                         int name_bytes)
{
    describe_object(object, "type", type, type_bytes);
    describe_object(object, "name", name, name_bytes);
    return 0;
}

static void sync_create(const void *object, const char *type, const char *name)
{
    itt_notify_sync_name(object, type, 0, name, 0);
}

static void sync_rename(const void *object, const char *name)
{
    itt_notify_sync_name(object, NULL, 0, name, 0);
}

static void sync_destroy(const void *object)
{
    emit(&(struct emission){.record.kind = WIRE_SYNC_END, .arguments.value = (uintptr_t)object});
}

const struct itt_function itt_metadata_functions[] = {
    ITT_FUNCTION(metadata_add),
    ITT_FUNCTION(metadata_add_with_scope),
    ITT_SHARED_FUNCTION(metadata_str_add),
    ITT_SHARED_FUNCTION(metadata_str_add_with_scope),
    ITT_FUNCTION(formatted_metadata_add),
    ITT_FUNCTION(formatted_metadata_add_overlapped),
    ITT_FUNCTION(sync_create),
    {"sync_set_name", sync_create},
    ITT_FUNCTION(sync_rename),
    ITT_FUNCTION(sync_destroy),
    ITT_SHARED_FUNCTION(notify_sync_name),
    {0},
};
