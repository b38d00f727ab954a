/* Compiles only if the agent's idea of ITT's types is that of Intel's header. */
#include "itt.h"

#include "agent/itt.h"

#define SAME(ours, our_field, theirs, their_field) \
    _Static_assert(offsetof(struct ours, our_field) == offsetof(theirs, their_field), #our_field)

_Static_assert(sizeof(struct itt_domain) == sizeof(__itt_domain), "domain");
SAME(itt_domain, flags, __itt_domain, flags);
SAME(itt_domain, name, __itt_domain, nameA);
SAME(itt_domain, id, __itt_domain, extra1);
SAME(itt_domain, next, __itt_domain, next);
_Static_assert(sizeof(struct itt_string) == sizeof(__itt_string_handle), "string");
SAME(itt_string, text, __itt_string_handle, strA);
SAME(itt_string, id, __itt_string_handle, extra1);
SAME(itt_string, next, __itt_string_handle, next);
SAME(itt_clock, describe, __itt_clock_domain, fn);
SAME(itt_clock_info, base_ticks, __itt_clock_info, clock_base);
_Static_assert(sizeof(struct wire_id) == sizeof(__itt_id), "id");
_Static_assert((int)ITT_TYPE_DOUBLE == __itt_metadata_double, "types");

/* The stub's own block is in no public header, so this looks at the real one. */
extern struct itt_stub __itt__ittapi_global;

int main(void)
{
    const struct itt_stub *stub = &__itt__ittapi_global;
    const void *string = NAME("name");
    const struct itt_counter *counter =
        (void *)(__itt_counter_create_typed("counter", "game", __itt_metadata_s16));
    int slot_count = 0, has_task_end = 0;
    for (const struct itt_slot *slot = stub->slots; slot->name; slot++, slot_count++)
        has_task_end |= strcmp(slot->name, "__itt_task_end") == 0 &&
                        slot->pointer == (void **)&__itt_task_end_ptr;
    printf("magic %d\n", memcmp(stub->magic, WIRE_ITT_MAGIC, sizeof stub->magic) == 0);
    printf("lists %d\n", stub->domains == (void *)game && stub->strings == string);
    printf("slots %d\n", slot_count > 100 && has_task_end);
    printf("counter %d\n", counter && strcmp(counter->domain, "game") == 0 &&
                               counter->type == ITT_TYPE_S16 && counter->index == 0);
    return 0;
}
