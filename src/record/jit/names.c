#include "record/jit/names.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"

enum {
    INLINE_DEPTH_LIMIT = 64,
    /* Code without a name is called after the block of this size around it. */
    UNNAMED_BLOCK_BYTES = 1 << 16,
};

void jit_names_release(struct jit_names *names)
{
    vec_release(&names->all);
    interner_release(&names->texts);
    *names = (struct jit_names){0};
}

static const char *keep(struct jit_names *names, const char *text)
{
    return interner_key(&names->texts, text ? interner_add_string(&names->texts, text) : 0);
}

static bool has_name(const struct jit_code *code)
{
    return code && code->name;
}

static struct jit_name *add(struct jit_names *names, struct jit_place place, uint64_t start_vaddr,
                            const char *name)
{
    return VEC_PUSH(&names->all, (struct jit_name){.place = place,
                                                   .start_vaddr = start_vaddr,
                                                   .name = keep(names, name),
                                                   .rival = "",
                                                   .first_line.file = "",
                                                   .line.file = ""});
}

static struct jit_name *add_code(struct jit_names *names, struct jit_place place,
                                 const struct jit_code *code)
{
    struct jit_name *name = add(names, place, code->start_vaddr, code->name);
    struct jit_line line = jit_code_line(code, place.vaddr);
    name->first_line = (struct jit_line){.file = keep(names, code->file),
                                         .line = code->line_count ? code->lines[0].line : 0};
    name->line = (struct jit_line){.file = keep(names, line.file), .line = line.line};
    return name;
}

static void add_unnamed(struct jit_names *names, struct jit_place place, const char *module)
{
    uint64_t start_vaddr = place.vaddr - place.vaddr % UNNAMED_BLOCK_BYTES;
    CLEANUP(text_release) struct text name = {0};
    text_printf(&name, "%s+0x%" PRIx64, module, start_vaddr);
    add(names, place, start_vaddr, name.data)->flags = FUNCTION_UNNAMED;
}

static const char *name_or_placeholder(const struct jit_code *code)
{
    return has_name(code) ? code->name : "unnamed code";
}

static void mark_clash(struct jit_names *names, struct jit_name *name, const char *rival)
{
    name->flags = FUNCTION_CLASHED;
    name->rival = keep(names, rival);
}

static void add_tie(struct jit_names *names, struct jit_place place, const char *one,
                    const char *other)
{
    bool is_in_order = strcmp(one, other) < 0;
    CLEANUP(text_release) struct text both = {0};
    text_printf(&both, "%s or %s", is_in_order ? one : other, is_in_order ? other : one);
    mark_clash(names, add(names, place, 0, both.data), "");
}

/* The subject's code, and what is inlined there. */
static void add_chain(struct jit_names *names, const struct jit_subject *subject,
                      struct jit_place place)
{
    const struct jit_code *code = subject->match.code;
    for (unsigned depth = 0; code && depth < INLINE_DEPTH_LIMIT; depth++) {
        add_code(names, place, code)->is_inlined = depth > 0;
        code = jit_index_find_inlined(subject->index, code, place.vaddr, subject->time_ns);
    }
}

void jit_names_add(struct jit_names *names, const struct jit_subject *subject)
{
    const struct site *site = subject->site;
    const struct jit_match *match = &subject->match;
    struct jit_place place = {.module = site->module->id,
                              .address = site->address_id,
                              .vaddr = site->offset - site->is_return};
    const char *name = name_or_placeholder(match->code), *rival = name_or_placeholder(match->rival);
    if (match->is_tie && strcmp(name, rival) != 0) {
        add_tie(names, place, name, rival);
    } else if (!has_name(match->code)) {
        add_unnamed(names, place, site->module->row.path);
    } else {
        size_t outermost = names->all.count;
        add_chain(names, subject, place);
        if (match->rival && !match->is_tie)
            mark_clash(names, &names->all.items[outermost], rival);
    }
}

static bool says_the_same(const struct jit_name *a, const struct jit_name *b, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (a[i].name != b[i].name || a[i].line.file != b[i].line.file ||
            a[i].line.line != b[i].line.line)
            return false;
    }
    return true;
}

void jit_names_add_instructions(struct jit_names *names, const struct jit_subject *subject,
                                uint32_t code_id)
{
    const struct jit_code *code = subject->match.code;
    size_t last_count = 0;
    /* Inlined code can begin at any byte. */
    for (uint64_t offset = 0; offset < code->size_bytes;
         offset = subject->index->has_inlined_code ? offset + 1
                                                   : jit_code_next_line(code, offset)) {
        size_t first = names->all.count;
        add_chain(names, subject,
                  (struct jit_place){.module = subject->site->module->id,
                                     .code = code_id,
                                     .position = (uint32_t)offset,
                                     .vaddr = code->start_vaddr + offset});
        const struct jit_name *added = &names->all.items[first];
        size_t count = names->all.count - first;
        if (count == last_count && says_the_same(added - count, added, count))
            names->all.count = first;
        last_count = count;
    }
}
