#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

char *text_reserve(struct text *text, size_t size_bytes)
{
    if (size_bytes >= text->capacity - text->length) {
        text->capacity = MAX(text->capacity * 2, text->length + size_bytes + 64);
        text->data = memory_resize(text->data, text->capacity, 1);
        text->data[text->length] = '\0';
    }
    return text->data + text->length;
}

void text_set_length(struct text *text, size_t length)
{
    text->length = length;
    if (text->data)
        text->data[length] = '\0';
}

void text_append(struct text *text, const void *bytes, size_t size_bytes)
{
    if (size_bytes == 0)
        return;
    memcpy(text_reserve(text, size_bytes), bytes, size_bytes);
    text_set_length(text, text->length + size_bytes);
}

void text_append_string(struct text *text, const char *string)
{
    text_append(text, string, strlen(string));
}

void text_append_char(struct text *text, char character)
{
    text_append(text, &character, 1);
}

void text_vprintf(struct text *text, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    char *end = text_reserve(text, 1);
    size_t room_bytes = text->capacity - text->length;
    int length = vsnprintf(end, room_bytes, format, arguments);
    if (length >= 0 && (size_t)length >= room_bytes)
        vsnprintf(text_reserve(text, (size_t)length), (size_t)length + 1, format, again);
    va_end(again);
    text_set_length(text, text->length + (size_t)MAX(length, 0));
}

void text_printf(struct text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(text, format, arguments);
    va_end(arguments);
}

const char *text_string(const struct text *text)
{
    return text->data ? text->data : "";
}

void text_release(struct text *text)
{
    free(text->data);
    *text = (struct text){0};
}

bool text_starts_with(const char *string, const char *prefix)
{
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

bool text_ends_with(const char *string, const char *suffix)
{
    size_t length = strlen(string), suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(string + length - suffix_length, suffix) == 0;
}

bool text_equal_ignoring_case(const char *a, const char *b)
{
    for (; *a && tolower((unsigned char)*a) == tolower((unsigned char)*b); a++)
        b++;
    return *a == *b;
}

bool text_contains_ignoring_case(const char *text, const char *part)
{
    for (; *text; text++) {
        size_t i = 0;
        while (part[i] && tolower((unsigned char)text[i]) == tolower((unsigned char)part[i]))
            i++;
        if (!part[i])
            return true;
    }
    return false;
}

const char *text_base_name(const char *path)
{
    const char *name = path;
    for (const char *at = path; *at; at++) {
        if (*at == '/' || *at == '\\')
            name = at + 1;
    }
    return name;
}
