#include "server/page.h"

#include <string.h>

/* X(symbol, file, path in a request, type, whether it is public) */
#define PAGE_FILES(X)                                            \
    X(page_html, "index.html", "/", "text/html", false)          \
    X(page_script, "app.js", "/app.js", "text/javascript", true) \
    X(page_styles, "app.css", "/app.css", "text/css", true)      \
    X(page_licences, "licences.txt", "/licences.txt", "text/plain", true)

#ifdef _WIN32
#define READ_ONLY_SECTION ".rdata, \"dr\""
#else
#define READ_ONLY_SECTION ".rodata"
#endif

#define AS_CONTENTS(symbol, file, path, type, is_public)                              \
    __asm__(".section " READ_ONLY_SECTION "\n" #symbol "_start:\n"                    \
            ".incbin \"" HOTSPUR_UI_FOLDER "/" file "\"\n" #symbol "_end:\n.text\n"); \
    extern const uint8_t symbol##_start[], symbol##_end[];
PAGE_FILES(AS_CONTENTS)

#define AS_ENTRY(symbol, file, path, type, is_public) \
    {path, type "; charset=utf-8", symbol##_start, symbol##_end, is_public},
static const struct entry {
    const char *path, *type;
    const uint8_t *start, *end;
    bool is_public;
} entries[] = {PAGE_FILES(AS_ENTRY)};

static const struct entry *entry_at(const char *path)
{
    for (size_t i = 0; i < COUNT_OF(entries); i++) {
        if (strcmp(entries[i].path, path) == 0)
            return &entries[i];
    }
    return NULL;
}

bool page_is_public(const char *path)
{
    return entry_at(path) && entry_at(path)->is_public;
}

struct error *page_find(const char *path, struct page_file *out)
{
    const struct entry *entry = entry_at(path);
    if (!entry)
        return error_new(ERROR_NOT_FOUND, "there is no such page; the viewer is at /");
    if (entry->start == entry->end)
        return error_new(ERROR_UNSUPPORTED,
                         "this hotspur was built without the viewer's page, so only /api/ answers; "
                         "install Node.js and npm, and build it again");
    *out = (struct page_file){entry->type, {entry->start, (size_t)(entry->end - entry->start)}};
    return NULL;
}
