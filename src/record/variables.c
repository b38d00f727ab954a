#include "record/variables.h"

struct variable_place variables_locate(struct process *process, uint64_t vaddr)
{
    /* Only code mappings are followed, but a module's data moves with its code. */
    VEC_EACH(mapping, &process->space.mappings) {
        const struct object_file *object = mapping->module ? mapping->module->object : NULL;
        uint64_t offset = 0;
        if (!object ||
            !object_file_mapping_vaddr(object, mapping->file_offset,
                                       mapping->end_vaddr - mapping->start_vaddr, &offset))
            continue;
        offset += vaddr - mapping->start_vaddr;
        if (object_file_loads(object, offset))
            return (struct variable_place){modules_id(process->all->modules, mapping->module),
                                           offset};
    }
    return (struct variable_place){0};
}
