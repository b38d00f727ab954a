/* modules.h: the code that the target maps: one module for each file, however many processes map
 * it, and what is known about each address in it. */
#pragma once

#include "base/id_map.h"
#include "base/interner.h"
#include "capture/event.h"
#include "store/batch.h"
#include "unwind/unwind_table.h"

struct module {
    uint32_t id; /* 0 until an address in it is recorded. */
    struct module_row row;
    struct object_file *object;  /* NULL if there is no file, or it could not be read. */
    struct unwind_table *unwind; /* Made when first needed. */
    struct id_map sites;
    char *problem;   /* Why the file could not be read. */
    bool is_pending; /* The finder has yet to open it. */
};

/* An address in a module, as a frame's own or as a return address. */
struct site {
    struct unwind_rule rule;
    struct module *module;
    struct site *last_caller; /* The latest that its rule led to in the same module, or NULL. */
    uint64_t offset;
    uint32_t address_id; /* 0 until it is recorded. */
    bool is_return;      /* False for a trampoline, which no call precedes. */
    bool is_plausible;   /* False for a return address that cannot be one. */
};

typedef VEC(const struct object_file *) module_objects;

/* Finds the files of a recording that is over. */
struct module_finder {
    struct module *(*for_map)(void *context, const struct capture_map *map);
    struct error *(*open)(void *context, struct module *module); /* Sets its object. */
    void *context;
};

/* Set `batch` and leave the rest zeroed. */
struct modules {
    struct store_batch *batch;
    struct module_finder finder; /* Optional. */
    module_objects new_objects;  /* One for each module row in the batch. */
    struct id_map positions_by_file;
    VEC(struct module *) all;
    VEC(struct site *) site_chunks;
    uint32_t site_count;
    struct module *kernel, *vdsos[2];
    struct arena arena;
    uint32_t module_count, address_count;
    bool has_noted_32_bit, has_anonymous_code;
};

void modules_release(struct modules *modules);

/* Whether the recording is over, so that its process ids mean nothing here. */
static inline bool modules_are_past(const struct modules *modules)
{
    return modules->finder.context;
}

struct module *modules_add(struct modules *modules, enum module_kind kind, const char *path);
/* Says why a recorded module has no names, in a sentence without its full stop. */
void modules_add_problem(struct modules *modules, const struct module *module, const char *problem);

/* Opens the file at once, before it can be deleted. NULL for code that has no object file. */
struct module *modules_for_map(struct modules *modules, const struct capture_event *map_event);
struct module *modules_new_anonymous(struct modules *modules, const char *name);
struct module *modules_kernel(struct modules *modules);

/* `position` is the offset in the module's file, or the address where there is none. A site never
 * moves. */
struct site *modules_site(struct modules *modules, struct module *module, uint64_t position,
                          bool is_return);

/* Records the module on first use. */
uint32_t modules_id(struct modules *modules, struct module *module);
/* Records the site, and its module, on first use. */
uint32_t modules_address_id(struct modules *modules, struct site *site);
/* Records a new address that belongs to no module. */
uint32_t modules_add_pseudo_address(struct modules *modules, enum address_kind kind);

/* Fills in what identifies the file. The row borrows from it. */
void modules_describe_file(const struct object_file *object, struct module_row *row);
