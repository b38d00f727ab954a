/* itt_handles.c: domains and string handles. Equal texts give one handle, whichever stub asks. */
#include "agent/heap.h"
#include "agent/itt.h"

/* Kept in reach, so that a leak checker in the target does not report them. */
static struct itt_domain *_Atomic adopted_domains;
static struct itt_string *_Atomic adopted_strings;

uint32_t itt_identify(const char *text, _Atomic uint32_t *id)
{
    uint32_t found = names_id(text);
    *id = found;
    return found;
}

/* Gives the name's handle: this one, unless it had another. */
static void *offer_handle(struct name *name, enum name_role role, void *handle)
{
    void *present = NULL;
    return atomic_compare_exchange_strong(&name->handles[role], &present, handle) ? handle
                                                                                  : present;
}

struct itt_domain *itt_domain_create(const char *text)
{
    struct name *name = names_find(text, SIZE_MAX);
    if (!name || name->handles[NAME_AS_DOMAIN])
        return name ? name->handles[NAME_AS_DOMAIN] : NULL;
    struct itt_domain *domain = heap_alloc(sizeof *domain);
    if (domain)
        *domain = (struct itt_domain){.flags = 1, .name = name->text, .id = name->id};
    return offer_handle(name, NAME_AS_DOMAIN, domain);
}

struct itt_string *itt_string_handle_create(const char *text)
{
    struct name *name = names_find(text, SIZE_MAX);
    if (!name || name->handles[NAME_AS_STRING])
        return name ? name->handles[NAME_AS_STRING] : NULL;
    struct itt_string *string = heap_alloc(sizeof *string);
    if (string)
        *string = (struct itt_string){.text = name->text, .id = name->id};
    return offer_handle(name, NAME_AS_STRING, string);
}

static void adopt(const char *text, enum name_role role, void *handle)
{
    struct name *name = names_find(text, SIZE_MAX);
    if (name)
        offer_handle(name, role, handle);
}

void itt_adopt_handles(struct itt_stub *stub)
{
    while (stub->domains) {
        struct itt_domain *domain = stub->domains;
        stub->domains = domain->next;
        domain->next = atomic_exchange(&adopted_domains, domain);
        adopt(itt_domain_text(domain), NAME_AS_DOMAIN, domain);
    }
    while (stub->strings) {
        struct itt_string *string = stub->strings;
        stub->strings = string->next;
        string->next = atomic_exchange(&adopted_strings, string);
        adopt(itt_string_text(string), NAME_AS_STRING, string);
    }
}

const struct itt_function itt_handle_functions[] = {
    ITT_SHARED_FUNCTION(domain_create),
    {"frame_create", itt_domain_create}, /* The old kind of frame is named as a domain is. */
    ITT_SHARED_FUNCTION(string_handle_create),
    {0},
};
