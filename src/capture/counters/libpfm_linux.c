#include "capture/counters/libpfm_linux.h"

#include <perfmon/pfmlib.h>
#include <string.h>

#include "base/os_library.h"
#include "base/text.h"

/* The user, kernel, interrupt and enable bits of an event-select register are the kernel's. */
#define KERNEL_OWNED_BITS UINT64_C(0x530000)

#define CALL(library, name) ((__typeof__(name) *)os_library_function(library, #name))

static struct os_library *load(void)
{
    struct os_library *library = os_library_load("libpfm.so.4");
    return library && CALL(library, pfm_initialize)() == PFM_SUCCESS ? library : NULL;
}

static bool describe_core(struct os_library *library, pfm_pmu_t id, pfm_pmu_info_t *out)
{
    *out = (pfm_pmu_info_t){.size = PFM_PMU_INFO_ABI0};
    return CALL(library, pfm_get_pmu_info)(id, out) == PFM_SUCCESS && out->is_present &&
           out->type == PFM_PMU_TYPE_CORE;
}

struct error *libpfm_encode(const char *name, struct libpfm_encoding *out)
{
    struct os_library *library = load();
    int index = library ? CALL(library, pfm_find_event)(name) : PFM_ERR_NOTFOUND;
    if (index == PFM_ERR_NOTFOUND)
        return error_new(ERROR_NOT_FOUND, "libpfm4 %s",
                         library ? "does not know it for this CPU" : "is not installed");
    uint64_t codes[COUNTER_CONFIG_COUNT] = {0};
    pfm_pmu_encode_arg_t encoding = {codes, .size = PFM_RAW_ENCODE_ABI0, .count = COUNT_OF(codes)};
    int status = CALL(library, pfm_get_os_event_encoding)(name, PFM_PLM3, PFM_OS_NONE, &encoding);
    pfm_event_info_t event = {.size = PFM_EVENT_INFO_ABI0};
    if (status == PFM_SUCCESS)
        status = CALL(library, pfm_get_event_info)(encoding.idx, PFM_OS_NONE, &event);
    pfm_pmu_info_t core;
    if (status == PFM_SUCCESS && !describe_core(library, event.pmu, &core))
        status = PFM_ERR_NOTSUPP;
    if (status != PFM_SUCCESS)
        return error_new(ERROR_USAGE,
                         "libpfm4 refuses it (%s); 'hotspur events %.*s' lists its forms",
                         CALL(library, pfm_strerror)(status), (int)strcspn(name, ":."), name);
    *out = (struct libpfm_encoding){{codes[0] & ~KERNEL_OWNED_BITS, codes[1]},
                                    strstr(core.desc, "E-Core") != NULL};
    return NULL;
}

static void list_masks(struct os_library *library, const pfm_event_info_t *event,
                       void (*visit)(void *, const char *, const char *), void *context)
{
    CLEANUP(text_release) struct text name = {0};
    for (int i = 0; i < event->nattrs; i++) {
        pfm_event_attr_info_t mask = {.size = PFM_ATTR_INFO_ABI0};
        if (CALL(library, pfm_get_event_attr_info)(event->idx, i, PFM_OS_NONE, &mask) ||
            mask.type != PFM_ATTR_UMASK)
            continue;
        text_set_length(&name, 0);
        text_printf(&name, "%s.%s", event->name, mask.name);
        visit(context, name.data, mask.desc);
    }
    if (!name.length)
        visit(context, event->name, event->desc);
}

bool libpfm_list(void (*visit)(void *context, const char *name, const char *help), void *context)
{
    struct os_library *library = load();
    /* A newer library than these headers has more units. */
    for (int id = 0; library && id < 2 * PFM_PMU_MAX; id++) {
        pfm_pmu_info_t core;
        if (!describe_core(library, (pfm_pmu_t)id, &core))
            continue;
        for (int at = core.first_event; at >= 0; at = CALL(library, pfm_get_event_next)(at)) {
            pfm_event_info_t event = {.size = PFM_EVENT_INFO_ABI0};
            if (CALL(library, pfm_get_event_info)(at, PFM_OS_NONE, &event) == PFM_SUCCESS)
                list_masks(library, &event, visit, context);
        }
    }
    return library != NULL;
}
