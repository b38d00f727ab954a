/* references.c: resolves ITT's ids to instances, for parents, groups and relations. */
#include "record/annotations/state.h"

static uint32_t add(const struct call *call, const struct wire_id *id)
{
    struct instances *instances = &call->process->instances;
    uint32_t slot = instances_add(instances, call->record->domain, id);
    instances_at(instances, slot)->id = ++call->annotations->instance_count;
    return slot;
}

uint32_t references_find(const struct call *call, const struct wire_id *id)
{
    uint32_t slot = instances_find(&call->process->instances, call->record->domain, id);
    return slot ? slot : add(call, id);
}

/* The slot of the instance that the call's id will stand for when it next begins. */
static uint32_t find_unbegun(const struct call *call)
{
    uint32_t slot = references_find(call, &call->arguments->id);
    return instances_at(&call->process->instances, slot)->has_begun
               ? add(call, &call->arguments->id)
               : slot;
}

uint32_t references_begin(const struct call *call)
{
    uint32_t slot = find_unbegun(call);
    struct instance *instance = instances_at(&call->process->instances, slot);
    instance->has_begun = true;
    instance->was_used = false;
    return slot;
}

uint64_t references_new_id(const struct call *call)
{
    if (!wire_id_is_set(&call->arguments->id))
        return ++call->annotations->instance_count;
    return instances_at(&call->process->instances, references_begin(call))->id;
}

void references_update(struct annotated_process *process, struct open_task *task)
{
    struct instance *own = instances_check(&process->instances, task->own_slot, task->row.id);
    if (own && own->parent && !(task->row.flags & TASK_NAMED_PARENT)) {
        task->row.parent = own->parent;
        task->parent_slot = own->parent_slot;
    }
    const struct instance *parent =
        instances_check(&process->instances, task->parent_slot, task->row.parent);
    if (parent && parent->group && parent->group != task->row.group) {
        task->row.group = parent->group;
        task->stack_id = 0;
    }
    if (own && !own->is_group)
        own->group = task->row.group;
}

void references_create_id(const struct call *call)
{
    if (wire_id_is_set(&call->arguments->id))
        find_unbegun(call);
}

/* Programs go on referring to ids that they have destroyed, so it stays until it is crowded out. */
void references_destroy_id(const struct call *call)
{
    struct instances *instances = &call->process->instances;
    uint32_t slot = instances_find(instances, call->record->domain, &call->arguments->id);
    if (slot)
        instances_at(instances, slot)->is_group = instances_at(instances, slot)->was_used = false;
}

/* One end of a relation: an instance that has an ITT id, or the current task. */
struct party {
    uint64_t id;
    uint32_t slot;
    struct open_task *task;
};

static struct party find_party(const struct call *call, const struct wire_id *id)
{
    if (wire_id_is_set(id)) {
        uint32_t slot = references_find(call, id);
        return (struct party){instances_at(&call->process->instances, slot)->id, .slot = slot};
    }
    struct open_task *task = tasks_current(places_of_call(call).timeline);
    return task ? (struct party){task->row.id, task->own_slot, task} : (struct party){0};
}

static void adopt(struct annotated_process *process, struct party parent, struct party child)
{
    struct instance *instance = instances_check(&process->instances, child.slot, child.id);
    if (instance) {
        instance->parent = parent.id;
        instance->parent_slot = parent.slot;
    } else if (child.task && !(child.task->row.flags & TASK_NAMED_PARENT)) {
        child.task->row.parent = parent.id;
        child.task->parent_slot = parent.slot;
    }
}

void references_relate(const struct call *call)
{
    struct party head = find_party(call, &call->arguments->id), tail = {0};
    if (wire_id_is_set(&call->arguments->other))
        tail = find_party(call, &call->arguments->other);
    if (!head.id || !tail.id) {
        call->annotations->counts.null_handles++;
        return;
    }
    uint8_t kind = call->record->detail;
    if (kind == RELATION_IS_CHILD_OF && head.id != tail.id)
        adopt(call->process, tail, head);
    if (kind == RELATION_IS_PARENT_OF && head.id != tail.id)
        adopt(call->process, head, tail);
    if (!call->annotations->pauses->is_paused)
        store_batch_add(call->annotations->batch, TABLE_RELATIONS,
                        &(struct relation_row){
                            .time_ns = call_time_ns(call),
                            .head = head.id,
                            .tail = tail.id,
                            .kind = kind <= RELATION_IS_PREDECESSOR_TO ? kind : RELATION_IS_UNKNOWN,
                        });
}
