/* question_making.c: makes up questions, from the declarations of views, keys and formats. */
#include "export/export.h"
#include "mutation.h"
#include "query/dataset/table.h"
#include "query/key.h"
#include "query/view.h"
#include "question.h"

/* An item of a list that ends with NULL. */
#define RANDOM_ITEM(random, list)               \
    ({                                          \
        size_t count_ = 0;                      \
        while ((list)[count_])                  \
            count_++;                           \
        (list)[random_below((random), count_)]; \
    })

static void add_key(uint64_t *random, struct text *out)
{
    const struct key *key = RANDOM_ITEM(random, keys);
    if (key->flags & KEY_PREFIX)
        random_word(random, "meta.level|meta.bodies|meta.", out);
    else
        text_append_string(out, key->column.id);
}

void question_add_option(uint64_t *random, struct text *out)
{
    switch (random_below(random, 5)) {
    case 0:
        text_append_string(out, "&group-by=");
        add_key(random, out);
        while (random_below(random, 3) == 0) {
            text_append_char(out, ',');
            add_key(random, out);
        }
        break;
    case 1:
        text_append_string(out, "&filter=");
        add_key(random, out);
        random_word(random, "=1|!=x|=main|~.|~^(a*m)?[a-z]{2,9}|!~a$|<3|>=0|>0x10|=[none]", out);
        break;
    case 2:
        text_printf(out, "&%s=@%u", random_below(random, 4) ? "function" : "under",
                    (unsigned)random_below(random, 32));
        break;
    default:
        random_word(random,
                    "&time=wait|&time=wall|&inline=off|&stack-mode=user|&stack-mode=user%2B1"
                    "|&attribution=raw|&from=0.01|&to=0.03|&limit=2|&limit=all|&min-percent=0"
                    "|&sort=self_s:asc|&sort=function|&syntax=att|&event=page-faults"
                    "|&user-code=lib*|&system-code=*",
                    out);
    }
}

static void add_options(uint64_t *random, struct text *out)
{
    while (random_below(random, 2))
        question_add_option(random, out);
}

static void add_view(uint64_t *random, struct text *out)
{
    const struct view *view = RANDOM_ITEM(random, views);
    text_printf(out, "?view=%s", view->name);
    if (view->needs_function)
        text_printf(out, "&function=@%u", (unsigned)random_below(random, 32));
    add_options(random, out);
}

void question_make_request(uint64_t *random, struct text *out)
{
    text_append_string(out, "/api/");
    switch (random_below(random, 8)) {
    case 0:
        text_append_string(out, "report");
        add_view(random, out);
        random_word(random, "|&brief=on", out);
        break;
    case 1:
    case 2:
        random_word(random,
                    "tree?view=top-down|tree?view=bottom-up|tree?view=callers&function=@1"
                    "|tree?view=callees&function=@2",
                    out);
        random_word(random, "|&expand=hot|&expand=all|&expand=matches&search=a|&path=0.0", out);
        add_options(random, out);
        break;
    case 3:
        random_word(random, "stacks?function=@3|histogram?of=tasks|histogram?of=frames", out);
        add_options(random, out);
        break;
    case 4:
        text_printf(out, "instance?id=%u", (unsigned)random_below(random, 64));
        break;
    case 5:
        random_word(random, "info|tracks|wait?track=1|wait?track=2&from=0.01&to=0.02", out);
        break;
    default:
        random_word(random, "timeline?width=1|timeline?width=50", out);
        random_word(random, "|&from=0&to=0.01|&from=0.02&to=0.0201|&to=99999|&tracks=1,2", out);
    }
}

void question_make_report(uint64_t *random, struct text *out)
{
    random_word(random, "text|text|text|text|csv|json|diff", out);
    add_view(random, out);
}

void question_make(uint64_t *random, struct text *out)
{
    uint64_t kind = random_below(random, 10);
    if (kind == 0)
        text_printf(out, "export?format=%s", RANDOM_ITEM(random, export_formats)->name);
    else if (kind == 1)
        text_printf(out, "sql?table=%s", RANDOM_ITEM(random, data_tables)->name);
    else if (kind < 5)
        question_make_request(random, out);
    else
        question_make_report(random, out);
    if (kind < 2)
        add_options(random, out);
}
