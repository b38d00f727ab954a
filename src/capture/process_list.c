#include "capture/process_list.h"

#include "base/cleanup.h"
#include "base/id_map.h"
#include "capture/live_process.h"

void process_list_add_descendants(struct process_list *list)
{
    struct process_list all = {0};
    CLEANUP(vec_release) VEC(uint32_t) parents = {0};
    CLEANUP(id_map_release) struct id_map listed = {0};
    process_list_named(NULL, &all);
    VEC_EACH(pid, &all.pids)
        VEC_PUSH(&parents, live_process_parent(*pid));
    VEC_EACH(pid, &list->pids)
        id_map_intern(&listed, *pid);
    for (size_t known_count = 0; known_count < list->pids.count;) {
        known_count = list->pids.count;
        for (size_t i = 0; i < parents.count; i++) {
            uint32_t pid = all.pids.items[i];
            if (id_map_get(&listed, parents.items[i]) && !id_map_get(&listed, pid))
                id_map_intern(&listed, *VEC_PUSH(&list->pids, pid));
        }
    }
    vec_release(&all.pids);
}
