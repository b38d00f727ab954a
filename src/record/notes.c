#include "record/notes.h"

#include "base/text.h"

void notes_add(struct store_batch *batch, const char *format, ...)
{
    CLEANUP(text_release) struct text text = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&text, format, arguments);
    va_end(arguments);
    store_batch_add(batch, TABLE_NOTES, &(struct note_row){text_string(&text)});
}
