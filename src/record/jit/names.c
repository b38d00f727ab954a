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

static struct jit_name *add(struct jit_names *names, const struct site *site, uint64_t start_vaddr,
                            const char *name)
{
    return VEC_PUSH(&names->all, (struct jit_name){.address = site->address_id,
                                                   .module = site->module->id,
                                                   .start_vaddr = start_vaddr,
                                                   .name = keep(names, name),
                                                   .rival = "",
                                                   .first_line.file = "",
                                                   .line.file = ""});
}

static struct jit_name *add_code(struct jit_names *names, const struct site *site,
                                 const struct jit_code *code)
{
    struct jit_name *name = add(names, site, code->start_vaddr, code->name);
    struct jit_line line = jit_code_line(code, site->offset - site->is_return);
    name->first_line = (struct jit_line){.file = keep(names, code->file),
                                         .line = code->line_count ? code->lines[0].line : 0};
    name->line = (struct jit_line){.file = keep(names, line.file), .line = line.line};
    return name;
}

static void add_unnamed(struct jit_names *names, const struct site *site)
{
    uint64_t vaddr = site->offset - site->is_return;
    uint64_t start_vaddr = vaddr - vaddr % UNNAMED_BLOCK_BYTES;
    CLEANUP(text_release) struct text name = {0};
    text_printf(&name, "%s+0x%" PRIx64, site->module->row.path, start_vaddr);
    add(names, site, start_vaddr, name.data)->flags = FUNCTION_UNNAMED;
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

static void add_tie(struct jit_names *names, const struct site *site, const char *one,
                    const char *other)
{
    bool is_in_order = strcmp(one, other) < 0;
    CLEANUP(text_release) struct text both = {0};
    text_printf(&both, "%s or %s", is_in_order ? one : other, is_in_order ? other : one);
    mark_clash(names, add(names, site, 0, both.data), "");
}

void jit_names_add(struct jit_names *names, const struct site *site, struct jit_match match,
                   const struct jit_index *index, uint64_t time_ns)
{
    const char *name = name_or_placeholder(match.code), *rival = name_or_placeholder(match.rival);
    if (match.is_tie && strcmp(name, rival) != 0) {
        add_tie(names, site, name, rival);
        return;
    }
    if (!has_name(match.code)) {
        add_unnamed(names, site);
        return;
    }
    const struct jit_code *code = match.code;
    struct jit_name *outermost = add_code(names, site, code);
    if (match.rival && !match.is_tie)
        mark_clash(names, outermost, rival);
    for (unsigned depth = 0; depth < INLINE_DEPTH_LIMIT; depth++) {
        code = jit_index_find_inlined(index, code, site->offset - site->is_return, time_ns);
        if (!code)
            break;
        add_code(names, site, code)->is_inlined = true;
    }
}
