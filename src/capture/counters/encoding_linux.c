#include "capture/counters/encoding_linux.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>

#include "base/option.h"
#include "base/text.h"
#include "capture/counters/core_table.h"
#include "capture/counters/generic_linux.h"
#include "capture/counters/libpfm_linux.h"

enum {
    HIGHEST_FREQUENCY_HZ = 100000,
    /* On a hybrid CPU, a generic event names its unit in the upper half of its config. */
    UNIT_SHIFT = 32,
    RAW_DIGIT_LIMIT = 16,
};

struct lookup {
    const struct pmus *pmus;
    struct arena *arena;
    struct counter *counter;
    const char *given_name; /* By a term. */
};

static struct error *not_found(const char *name)
{
    return error_new(ERROR_NOT_FOUND, "there is no event '%s'", name);
}

static struct error *set_field(const struct lookup *lookup, const struct event_term *term)
{
    char *end = NULL;
    errno = 0;
    uint64_t value = term->value ? strtoull(term->value, &end, 0) : 1;
    if (term->value && (end == term->value || *end || errno || *term->value == '-'))
        return error_new(ERROR_USAGE, "%s takes a number such as 60 or 0x3c, not '%s'", term->field,
                         term->value);
    if (!lookup->counter->pmu)
        return error_new(ERROR_USAGE, "a software event takes period=, freq= and name=, not '%s'",
                         term->field);
    CLEANUP(error_cleanup)
    struct error *error =
        pmu_set_field(lookup->counter->pmu, term->field, value, lookup->counter->config);
    return error ? error_new(ERROR_USAGE, "%s", error_message(error)) : NULL;
}

static struct error *take_sysfs_event(const struct lookup *lookup, const char *name,
                                      const char *terms)
{
    struct counter *counter = lookup->counter;
    for (const struct event_term *at = event_syntax_terms(terms, lookup->arena); at->field; at++)
        TRY(set_field(lookup, at));
    const char *scale =
        pmu_event_terms(counter->pmu, arena_printf(lookup->arena, "%s.scale", name), lookup->arena);
    if (scale && text_starts_with(name, "topdown-"))
        counter->slot_count = strtoul(scale, NULL, 10);
    return NULL;
}

static struct error *take_generic(const struct lookup *lookup, const struct generic_event *generic)
{
    struct counter *counter = lookup->counter;
    if (generic->type == PERF_TYPE_SOFTWARE)
        counter->pmu = NULL;
    else if (!counter->pmu || !counter->pmu->is_core)
        return not_found(generic->name);
    counter->type = generic->type;
    counter->config[0] = generic->config;
    if (counter->pmu && counter->pmu->cpus)
        counter->config[0] |= (uint64_t)counter->pmu->type << UNIT_SHIFT;
    return NULL;
}

static bool is_raw(const char *name)
{
    const char *digits = name + (text_starts_with(name, "r0x") ? 3 : 1);
    return *name == 'r' && *digits && strlen(digits) <= RAW_DIGIT_LIMIT &&
           !digits[strspn(digits, "0123456789abcdefABCDEF")];
}

static struct error *take_vendor_event(const struct lookup *lookup, const char *name)
{
    struct counter *counter = lookup->counter;
    const struct core_kind *kind = core_table_find(lookup->pmus, counter->pmu);
    const struct core_event *known = kind ? core_table_event(kind, name) : NULL;
    if (known) {
        counter->config[0] = core_event_config(known);
        counter->slot_count = known->counts_cycles ? kind->width : 0;
        return NULL;
    }
    struct libpfm_encoding encoding;
    TRY(libpfm_encode(name, &encoding));
    if (counter->pmu->cpus && encoding.is_of_small_core != pmu_is_small_core(counter->pmu))
        return not_found(name);
    memcpy(counter->config, encoding.config, sizeof counter->config);
    return NULL;
}

static struct error *take_name(const struct lookup *lookup, const char *name)
{
    struct counter *counter = lookup->counter;
    const struct generic_event *generic = generic_event_find(name);
    if (generic)
        return take_generic(lookup, generic);
    if (!counter->pmu)
        return not_found(name);
    counter->type = counter->pmu->type;
    if (is_raw(name)) {
        counter->config[0] = strtoull(name + 1, NULL, 16);
        return NULL;
    }
    const char *terms =
        strchr(name, '.') ? NULL : pmu_event_terms(counter->pmu, name, lookup->arena);
    if (terms)
        return take_sysfs_event(lookup, name, terms);
    return counter->pmu->is_core ? take_vendor_event(lookup, name) : not_found(name);
}

static struct error *take_term(struct lookup *lookup, const struct event_term *term)
{
    struct counter *counter = lookup->counter;
    const char *value = term->value ? term->value : "";
    if (strcmp(term->field, "name") == 0) {
        lookup->given_name = value;
        return *value ? NULL : error_new(ERROR_USAGE, "name= needs a name");
    }
    bool is_period = strcmp(term->field, "period") == 0;
    if (!is_period && strcmp(term->field, "freq") != 0)
        return set_field(lookup, term);
    char *end = NULL;
    uint64_t number = strtoull(value, &end, 0);
    if (*end || number == 0 || number > (is_period ? INT64_MAX : HIGHEST_FREQUENCY_HZ))
        return error_new(ERROR_USAGE, "%s takes a whole number from 1%s, not '%s'", term->field,
                         is_period ? " on" : " to 100000", value);
    counter->period = is_period ? number : 0;
    counter->frequency_hz = is_period ? 0 : (uint32_t)number;
    return NULL;
}

/* As it was typed, but without what only says how often to sample, and with its kind of core. */
static const char *name_for(const struct lookup *lookup, const struct typed_event *event,
                            bool names_unit)
{
    CLEANUP(text_release) struct text inner = {0};
    if (!names_unit)
        text_append_string(&inner, event->head);
    size_t part_count = !names_unit;
    for (const struct event_term *term = event->terms; term->field; term++) {
        if (strcmp(term->field, "period") != 0 && strcmp(term->field, "freq") != 0)
            text_printf(&inner, "%s%s%s%s", part_count++ ? "," : "", term->field,
                        term->value ? "=" : "", term->value ? term->value : "");
    }
    const struct pmu *pmu = lookup->counter->pmu;
    const char *own = lookup->given_name ? lookup->given_name : text_string(&inner);
    const char *modes = event->modifiers.wants_user == event->modifiers.wants_kernel ? ""
                        : event->modifiers.wants_user                                ? "u"
                                                                                     : "k";
    if (pmu && (pmu->cpus || (!lookup->given_name && (names_unit || part_count > 1))))
        return arena_printf(lookup->arena, "%s/%s/%s", pmu->name, own, modes);
    if (lookup->given_name)
        return own;
    return arena_printf(lookup->arena, "%s%s%s", own, *modes ? ":" : "", modes);
}

/* After a unit, the first term may name an event, and the others change it. */
static struct error *take_unit(struct lookup *lookup, const struct pmu *unit,
                               const struct event_term **terms)
{
    if (!unit || (unit->is_core && unit != lookup->counter->pmu))
        return not_found("of another core");
    lookup->counter->pmu = unit;
    lookup->counter->type = unit->type;
    if (!(*terms)->field || (*terms)->value)
        return NULL;
    CLEANUP(error_cleanup) struct error *error = take_name(lookup, (*terms)->field);
    *terms += !error;
    return error && error_code(error) != ERROR_NOT_FOUND ? TAKE(error) : NULL;
}

struct error *encoding_find(const struct pmus *pmus, const struct typed_event *event,
                            struct arena *arena, struct counter *counter)
{
    struct lookup lookup = {pmus, arena, counter, NULL};
    const struct event_term *terms = event->terms;
    bool is_any_core = strcmp(event->head, "cpu") == 0;
    const struct pmu *unit = is_any_core ? counter->pmu : pmus_find(pmus, event->head);
    bool names_unit = (unit || is_any_core) && strchr(event->text, '/');
    TRY(names_unit ? take_unit(&lookup, unit, &terms) : take_name(&lookup, event->head));
    for (; terms->field; terms++)
        TRY(take_term(&lookup, terms));
    counter->name = name_for(&lookup, event, names_unit);
    return NULL;
}
