#include "query/function_set.h"

#include "base/interner.h"
#include "base/memory.h"
#include "base/spelling.h"
#include "base/utf8.h"
#include "query/script_name.h"
#include "query/signature.h"

enum {
    SUGGESTION_LIMIT = 8,
    SUGGESTION_LIMIT_BYTES = 200
};

/* From the strictest. The first that finds anything decides. */
enum match {
    MATCH_NAME,
    MATCH_PARAMETERS,
    MATCH_QUALIFIERS_LEFT_OUT,
    MATCH_ALIAS,
    MATCH_SCRIPT_NAME,
    MATCH_TEMPLATES_LEFT_OUT,
    MATCH_SCOPES_LEFT_OUT,
    MATCH_SCRIPT_METHOD,
    MATCH_COUNT
};

struct search {
    const struct profile *profile;
    const char *typed;
    struct text wanted; /* `typed` in its plain form. */
    struct text candidate;
    struct interner names;      /* Of the functions found. */
    struct interner identities; /* The same, but the tiers of a script function count once. */
};

static void search_release(struct search *search)
{
    text_release(&search->wanted);
    text_release(&search->candidate);
    interner_release(&search->names);
    interner_release(&search->identities);
}

static void append_plain(struct text *out, const char *name, bool keeps_templates)
{
    CLEANUP(text_release) struct text plain = {0};
    signature_append_plain(&plain, name);
    unsigned depth = 0;
    for (const char *text = text_string(&plain); *text; text++) {
        bool opens = !keeps_templates && *text == '<' &&
                     !text_ends_with(text_string(out), "operator") &&
                     !text_ends_with(text_string(out), "operator<");
        depth += opens;
        if (depth == 0)
            text_append_char(out, *text);
        depth -= depth > 0 && *text == '>';
    }
}

static bool has_line(const char *lines, const char *wanted)
{
    while (*lines) {
        size_t length = strcspn(lines, "\n");
        if (text_starts_with(lines, wanted) && strlen(wanted) == length)
            return true;
        lines += length + (lines[length] != '\0');
    }
    return false;
}

static bool candidate_is_wanted(const struct search *search, bool may_have_scopes)
{
    const struct text *candidate = &search->candidate, *wanted = &search->wanted;
    if (!text_ends_with(text_string(candidate), text_string(wanted)))
        return false;
    size_t before = candidate->length - wanted->length;
    return before == 0 ||
           (may_have_scopes && before >= 2 && memcmp(candidate->data + before - 2, "::", 2) == 0);
}

static bool matches(struct search *search, const struct function_row *function, enum match match)
{
    if (match == MATCH_NAME)
        return utf8_is_shown_as(function->name, search->typed);
    if (match == MATCH_ALIAS)
        return has_line(function->aliases, search->typed);
    struct script_name script;
    if (match == MATCH_SCRIPT_NAME || match == MATCH_SCRIPT_METHOD)
        return script_name_parse(function->name, &script) &&
               script_name_is(&script, search->typed, match == MATCH_SCRIPT_METHOD);

    struct text *candidate = &search->candidate;
    bool may_have_scopes = match == MATCH_SCOPES_LEFT_OUT;
    text_set_length(candidate, 0);
    append_plain(candidate, function->name,
                 match < MATCH_TEMPLATES_LEFT_OUT || strchr(search->typed, '<'));
    if (candidate_is_wanted(search, may_have_scopes))
        return true;
    append_plain(candidate, function->parameters, true);
    if (candidate_is_wanted(search, may_have_scopes))
        return true;
    const char *end = strrchr(text_string(candidate), ')');
    if (match == MATCH_PARAMETERS || !end)
        return false;
    text_set_length(candidate, (size_t)(end + 1 - candidate->data));
    return candidate_is_wanted(search, may_have_scopes);
}

static void list_names(struct search *search, struct function_set *set)
{
    interner_release(&search->names);
    interner_release(&search->identities);
    const struct function_row *functions = profile_rows(search->profile, TABLE_FUNCTIONS);
    for (uint32_t id = profile_count(search->profile, TABLE_FUNCTIONS); id > 0; id--) {
        if (!set->functions[id])
            continue;
        set->first = id;
        set->name = functions[id].name;
        interner_add_string(&search->names, set->name);
        struct script_name script;
        interner_add_string(&search->identities,
                            script_name_parse(set->name, &script) ? script.identity : set->name);
    }
}

static void find_functions(struct search *search, enum match match, struct function_set *set)
{
    const struct function_row *functions = profile_rows(search->profile, TABLE_FUNCTIONS);
    for (uint32_t id = profile_count(search->profile, TABLE_FUNCTIONS); id > 0; id--)
        set->functions[id] = matches(search, &functions[id], match);
    list_names(search, set);
}

/* The result also names what was only inlined into embedded code, and never sampled. Where a name
 * is ambiguous, those yield. */
static void prefer_sampled(struct search *search, struct function_set *set)
{
    const struct profile *profile = search->profile;
    const struct location_row *locations = profile_rows(profile, TABLE_LOCATIONS);
    const struct symbol_row *symbols = profile_rows(profile, TABLE_SYMBOLS);
    const struct skid_row *skids = profile_rows(profile, TABLE_SKIDS);
    size_t count = profile_count(profile, TABLE_LOCATIONS);
    CLEANUP(memory_cleanup) bool *is_sampled = memory_alloc(count + 1, sizeof *is_sampled);
    for (size_t id = profile_count(profile, TABLE_ADDRESSES); id > 0; id--)
        is_sampled[symbols[id].location] = true;
    for (size_t id = profile_count(profile, TABLE_SKIDS); id > 0; id--)
        is_sampled[skids[id].location] = true;
    size_t function_count = profile_count(profile, TABLE_FUNCTIONS);
    CLEANUP(memory_cleanup) bool *is_kept = memory_alloc(function_count + 1, sizeof(bool));
    bool has_any = false;
    for (size_t id = count; id > 0; id--) { /* A caller has the smaller id. */
        uint32_t function = locations[id].function;
        is_sampled[locations[id].caller] |= is_sampled[id];
        is_kept[function] |= is_sampled[id] && set->functions[function];
        has_any |= is_kept[function];
    }
    if (has_any)
        memcpy(set->functions, is_kept, function_count + 1);
    list_names(search, set);
}

static void find_addresses(struct search *search, struct arena *arena, struct function_set *set)
{
    CLEANUP(arena_release) struct arena names = {0};
    for (size_t id = 0; id <= profile_count(search->profile, TABLE_ADDRESSES); id++) {
        struct frame frame =
            frame_at(search->profile, (struct site){.address = (uint32_t)id}, true);
        if (frame.function ||
            !text_starts_with(search->typed, frame_module_name(search->profile, &frame)) ||
            strcmp(frame_function_name(search->profile, &frame, &names), search->typed) != 0)
            continue;
        set->addresses[id] = true;
        set->name = set->name ? set->name : arena_copy_string(arena, search->typed);
    }
}

struct suggestion {
    const char *name;
    size_t distance;
};

static int compare_suggestions(const void *left, const void *right)
{
    const struct suggestion *a = left, *b = right;
    return a->distance != b->distance ? COMPARE(a->distance, b->distance)
                                      : strcmp(a->name, b->name);
}

/* A name that holds what was typed, or ends in a slip of it, is near however long it is. */
static size_t distance_to(const char *typed, const char *name)
{
    const char *scope_end = strrchr(name, ':');
    size_t distance = spelling_distance(typed, name);
    size_t unscoped = scope_end ? spelling_distance(typed, scope_end + 1) + 1 : distance;
    distance = MIN(distance, unscoped);
    return text_contains_ignoring_case(name, typed) ? MIN(distance, 2) : distance;
}

static struct error *fail_with_names(const struct search *search, const char *fault)
{
    CLEANUP(vec_release) VEC(struct suggestion) nearest = {0};
    for (uint32_t id = 1; id <= interner_count(&search->names); id++) {
        const char *name = interner_key(&search->names, id);
        VEC_PUSH(&nearest, (struct suggestion){name, distance_to(search->typed, name)});
    }
    VEC_SORT(&nearest, compare_suggestions);
    CLEANUP(text_release) struct text list = {0};
    for (size_t i = 0; i < MIN(nearest.count, SUGGESTION_LIMIT); i++) {
        const char *name = nearest.items[i].name;
        text_printf(&list, "\n  %.*s%s", SUGGESTION_LIMIT_BYTES, name,
                    strlen(name) > SUGGESTION_LIMIT_BYTES ? "..." : "");
    }
    if (nearest.count == 0)
        return error_new(ERROR_NOT_FOUND,
                         "no function is named '%s': this result has no names; "
                         "'hotspur resolve' adds them",
                         search->typed);
    return error_new(ERROR_NOT_FOUND, "'%s' %s; the nearest names are:%s", search->typed, fault,
                     text_string(&list));
}

static struct error *fail_as_unknown(struct search *search)
{
    const struct function_row *functions = profile_rows(search->profile, TABLE_FUNCTIONS);
    bool shows_parameters = strchr(search->typed, '(');
    for (size_t id = 1; id <= profile_count(search->profile, TABLE_FUNCTIONS); id++) {
        text_set_length(&search->candidate, 0);
        text_printf(&search->candidate, "%s%s", functions[id].name,
                    shows_parameters ? functions[id].parameters : "");
        interner_add_string(&search->names, text_string(&search->candidate));
    }
    return fail_with_names(search, "is no function in this result");
}

struct error *function_set_find(const struct profile *profile, const char *typed,
                                struct arena *arena, struct function_set *out)
{
    *out = (struct function_set){
        .functions = ARENA_ARRAY(arena, bool, (size_t)profile_count(profile, TABLE_FUNCTIONS) + 1),
        .addresses = ARENA_ARRAY(arena, bool, (size_t)profile_count(profile, TABLE_ADDRESSES) + 1),
    };
    CLEANUP(search_release) struct search search = {.profile = profile, .typed = typed};
    append_plain(&search.wanted, typed, true);
    if (search.wanted.length == 0)
        return error_new(ERROR_USAGE, "the function's name is empty; 'hotspur report hotspots' "
                                      "lists names");
    find_functions(&search, MATCH_NAME, out);
    find_addresses(&search, arena, out);
    for (enum match match = MATCH_PARAMETERS; match < MATCH_COUNT && !out->name; match++)
        find_functions(&search, match, out);
    if (!out->name)
        return fail_as_unknown(&search);
    if (interner_count(&search.identities) > 1)
        prefer_sampled(&search, out);
    if (interner_count(&search.identities) > 1)
        return fail_with_names(&search, "is ambiguous, so give one name in full");
    return NULL;
}

void function_set_warn_of_absence(const struct function_set *set, bool folds_inlines,
                                  struct report *report)
{
    report_warn(report, "%s is in none of these samples' stacks%s.", set->name,
                folds_inlines ? "; if it was inlined, --inline on shows it" : "");
}
