#include "capture/counters/pmu.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/os_file.h"
#include "base/units.h"

enum {
    /* As the kernel numbers vendors in a CPU's modalias. */
    MODALIAS_INTEL = 0,
    MODALIAS_AMD = 2,
    CONFIG_BITS = 64,
};

/* NULL if it cannot be read. */
static const char *read_line(const char *folder, const char *name, struct arena *arena)
{
    CLEANUP(text_release) struct text text = {0};
    CLEANUP(error_cleanup)
    struct error *error = os_file_read(arena_printf(arena, "%s/%s", folder, name), 64 * KIB, &text);
    return error ? NULL : arena_copy(arena, text_string(&text), strcspn(text_string(&text), "\n"));
}

struct names {
    VEC(const char *) list;
    struct arena *arena;
};

static void add_name(void *context, const char *name)
{
    struct names *names = context;
    if (!strchr(name, '.')) /* NAME.scale and NAME.unit describe NAME. */
        VEC_PUSH(&names->list, arena_copy_string(names->arena, name));
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static const char **list_folder(const char *folder, struct arena *arena)
{
    struct names names = {.arena = arena};
    error_destroy(os_file_list(folder, add_name, &names));
    VEC_SORT(&names.list, compare_names);
    VEC_PUSH(&names.list, NULL);
    const char **kept = arena_copy(arena, names.list.items, names.list.count * sizeof *kept);
    vec_release(&names.list);
    return kept;
}

static void read_cpu(const char *root, struct arena *arena, struct pmus *out)
{
    const char *sharing = read_line(root, "devices/system/cpu/smt/active", arena);
    out->shares_cores = sharing && *sharing == '1';
    /* As in "cpu:type:x86,ven0000fam0006mod002A:feature:...". */
    const char *alias = read_line(root, "devices/system/cpu/modalias", arena);
    const char *vendor = alias ? strstr(alias, ",ven") : NULL;
    const size_t field_bytes = strlen("ven0000"), label_bytes = strlen("ven");
    if (!vendor || strlen(++vendor) < 3 * field_bytes)
        return;
    uint32_t fields[3];
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        const char *digits = vendor + i * field_bytes + label_bytes;
        fields[i] = strtoul(arena_copy(arena, digits, field_bytes - label_bytes), NULL, 16);
    }
    out->vendor = fields[0] == MODALIAS_INTEL ? CPU_INTEL
                  : fields[0] == MODALIAS_AMD ? CPU_AMD
                                              : CPU_OTHER;
    out->family = fields[1];
    out->model = fields[2];
}

static int compare_pmus(const void *left, const void *right)
{
    const struct pmu *a = left, *b = right;
    if (a->is_core != b->is_core)
        return COMPARE(b->is_core, a->is_core);
    return a->is_core && a->type != b->type ? COMPARE(a->type, b->type) : strcmp(a->name, b->name);
}

struct pmus pmus_read(struct arena *arena)
{
    const char *root = getenv("SYSFS_PATH") ? getenv("SYSFS_PATH") : "/sys";
    const char *devices = arena_printf(arena, "%s/bus/event_source/devices", root);
    CLEANUP(vec_release) VEC(struct pmu) found = {0};
    struct pmus pmus = {0};
    for (const char **name = list_folder(devices, arena); *name; name++) {
        struct pmu pmu = {*name, .folder = arena_printf(arena, "%s/%s", devices, *name)};
        const char *type = read_line(pmu.folder, "type", arena);
        if (!type)
            continue;
        pmu.type = strtoul(type, NULL, 10);
        pmu.cpus = read_line(pmu.folder, "cpus", arena);
        pmu.is_core = pmu.cpus || strcmp(pmu.name, "cpu") == 0;
        pmus.core_count += pmu.is_core;
        VEC_PUSH(&found, pmu);
    }
    VEC_SORT(&found, compare_pmus);
    if (found.count)
        pmus.items = arena_copy(arena, found.items, found.count * sizeof *found.items);
    pmus.count = found.count;
    read_cpu(root, arena, &pmus);
    return pmus;
}

const struct pmu *pmus_find(const struct pmus *pmus, const char *name)
{
    for (size_t i = 0; i < pmus->count; i++) {
        if (strcmp(pmus->items[i].name, name) == 0)
            return &pmus->items[i];
    }
    return NULL;
}

bool pmu_is_small_core(const struct pmu *pmu)
{
    return pmu->cpus && strcmp(pmu->name, "cpu_core") != 0;
}

/* Takes the next range off a list such as "0-7,12". False at its end. */
static bool take_range(const char **list, uint64_t *first_out, uint64_t *last_out)
{
    char *end = NULL;
    *first_out = *last_out = strtoull(*list, &end, 10);
    if (end == *list)
        return false;
    if (*end == '-')
        *last_out = strtoull(end + 1, &end, 10);
    *list = end + (*end == ',');
    return true;
}

bool pmu_covers(const struct pmu *pmu, uint32_t cpu)
{
    const char *list = pmu->cpus;
    for (uint64_t first, last; list && take_range(&list, &first, &last);) {
        if (first <= cpu && cpu <= last)
            return true;
    }
    return !pmu->cpus;
}

const char *pmu_event_terms(const struct pmu *pmu, const char *name, struct arena *arena)
{
    return read_line(pmu->folder, arena_printf(arena, "events/%s", name), arena);
}

const char **pmu_event_names(const struct pmu *pmu, struct arena *arena)
{
    return list_folder(arena_printf(arena, "%s/events", pmu->folder), arena);
}

/* "config" is word 0, and "config1" word 1. Gives what follows the name, or NULL. */
static const char *take_word(const char *text, size_t *word_out)
{
    if (!text_starts_with(text, "config"))
        return NULL;
    text += strlen("config");
    *word_out = *text > '0' && *text < '0' + COUNTER_CONFIG_COUNT ? (size_t)(*text++ - '0') : 0;
    return text;
}

struct error *pmu_set_field(const struct pmu *pmu, const char *field, uint64_t value,
                            uint64_t config[COUNTER_CONFIG_COUNT])
{
    size_t word = 0;
    const char *bits = take_word(field, &word);
    if (bits && !*bits) {
        config[word] = value;
        return NULL;
    }
    CLEANUP(arena_release) struct arena arena = {0};
    const char *format = read_line(pmu->folder, arena_printf(&arena, "format/%s", field), &arena);
    bits = format ? take_word(format, &word) : NULL;
    if (!bits || *bits++ != ':')
        return error_new(ERROR_NOT_FOUND, "%s has no field '%s'; %s/format lists its fields",
                         pmu->name, field, pmu->folder);
    uint64_t rest = value;
    for (uint64_t first, last; take_range(&bits, &first, &last);) {
        for (uint64_t bit = first; bit <= last && bit < CONFIG_BITS; bit++, rest >>= 1)
            config[word] = (config[word] & ~(UINT64_C(1) << bit)) | (rest & 1) << bit;
    }
    if (rest)
        return error_new(ERROR_USAGE, "%s=0x%" PRIx64 " is too large for its bits, %s", field,
                         value, format);
    return NULL;
}
