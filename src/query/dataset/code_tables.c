/* code_tables.c: the tables that say where a sample fell: stacks, frames, functions and modules. */
#include "query/dataset/cells.h"

static const struct stack_tree *whole_tree(struct dataset *data)
{
    stack_tree_add_all(&data->stacks);
    return &data->stacks;
}

static uint32_t count_stacks(struct dataset *data)
{
    return (uint32_t)whole_tree(data)->nodes.count - 1;
}

#define STACK_COLUMNS(X, t)                                                                 \
    X(t, id, INTEGER, ID_RISES, id_cell(*row))                                              \
    X(t, parent_id, INTEGER, ID_OF_FEW, id_cell(data->stacks.nodes.items[*row].parent))     \
    X(t, frame_id, INTEGER, ID_OF_FEW, id_cell(data->stacks.nodes.items[*row].frame))       \
    X(t, function_id, INTEGER, ID_OF_FEW, id_cell(data->stacks.nodes.items[*row].function)) \
    X(t, depth, INTEGER, NO_ID, cell_integer(data->stacks.nodes.items[*row].depth))

DEFINE_DATA_TABLE(stacks, uint32_t, STACK_COLUMNS, "A frame, and the stack of its caller",
                  TABLE_STACKS, .count = count_stacks);

static uint32_t count_frames(struct dataset *data)
{
    return interner_count(&whole_tree(data)->frames);
}

static const struct tree_frame *frame_of(const struct dataset *data, const uint32_t *id)
{
    return stack_tree_frame(&data->stacks, *id);
}

#define FRAME_COLUMNS(X, t)                                                       \
    X(t, id, INTEGER, ID_RISES, id_cell(*row))                                    \
    X(t, function_id, INTEGER, ID_OF_FEW, id_cell(frame_of(data, row)->function)) \
    X(t, address, TEXT, NO_ID, address_cell(data, frame_of(data, row)->offset))   \
    X(t, file, TEXT, NO_ID, text_cell(frame_of(data, row)->file))                 \
    X(t, line, INTEGER, NO_ID, id_cell(frame_of(data, row)->line))                \
    X(t, inlined, INTEGER, NO_ID, cell_integer(frame_of(data, row)->is_inlined != 0))

DEFINE_DATA_TABLE(frames, uint32_t, FRAME_COLUMNS, "The frames of stacks: a place in a function",
                  TABLE_ADDRESSES, .count = count_frames);

static uint32_t count_functions(struct dataset *data)
{
    return (uint32_t)whole_tree(data)->functions.count - 1;
}

#define FUNCTION_COLUMNS(X, t)                                                              \
    X(t, id, INTEGER, ID_RISES, id_cell(*row))                                              \
    X(t, name, TEXT, NO_ID, cell_text(data->stacks.functions.items[*row].name))             \
    X(t, parameters, TEXT, NO_ID, text_cell(data->stacks.functions.items[*row].parameters)) \
    X(t, module, TEXT, NO_ID, cell_text(data->stacks.functions.items[*row].module))         \
    X(t, file, TEXT, NO_ID, text_cell(data->stacks.functions.items[*row].file))             \
    X(t, line, INTEGER, NO_ID, id_cell(data->stacks.functions.items[*row].line))

DEFINE_DATA_TABLE(functions, uint32_t, FUNCTION_COLUMNS, "The functions in stacks", TABLE_FUNCTIONS,
                  .count = count_functions);

static uint32_t count_modules(struct dataset *data)
{
    return profile_count(data->profile, TABLE_MODULES);
}

static const struct module_row *module_of(const struct dataset *data, const uint32_t *id)
{
    return ROW_OF(data, TABLE_MODULES, module, *id);
}

static struct cell build_id_cell(struct dataset *data, const struct module_row *module)
{
    return text_cell(arena_hexadecimal(&data->cell_texts, module->build_id));
}

#define MODULE_COLUMNS(X, t)                                                       \
    X(t, id, INTEGER, ID_RISES, id_cell(*row))                                     \
    X(t, name, TEXT, NO_ID, cell_text(text_base_name(module_of(data, row)->path))) \
    X(t, path, TEXT, NO_ID, cell_text(module_of(data, row)->path))                 \
    X(t, build_id, TEXT, NO_ID, build_id_cell(data, module_of(data, row)))

DEFINE_DATA_TABLE(modules, uint32_t, MODULE_COLUMNS, "The executables and libraries of each part",
                  TABLE_MODULES, .count = count_modules);
