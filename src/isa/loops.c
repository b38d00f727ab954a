/* loops.c: see loops.h. This is Havlak's method. It takes "is an ancestor in the search tree" for
 * "dominates", which is the same for the targets of a reducible graph's back edges. */
#include "isa/loops.h"

#include "isa/traits.h"

struct node {
    uint32_t number;      /* In the order of the search, from 1. */
    uint32_t last_number; /* The highest below it in the search tree. */
    uint32_t next_successor;
    uint32_t outermost; /* Leads to the header of the outermost loop found so far, or to itself. */
    VEC(uint32_t) entries; /* The blocks outside that lead to it, or into the loop that it heads. */
};

struct search {
    const struct flow_graph *graph;
    struct node *nodes; /* By block. */
    uint32_t *order;    /* Blocks, as they were met. */
    uint32_t *stack;
    uint32_t met_count;
};

static void meet(struct search *search, uint32_t block)
{
    search->order[search->met_count++] = block;
    search->nodes[block] = (struct node){.number = search->met_count, .outermost = block};
}

static void search_from(struct search *search, uint32_t root)
{
    size_t depth = 0;
    meet(search, root);
    search->stack[depth++] = root;
    while (depth > 0) {
        uint32_t block = search->stack[depth - 1];
        struct node *node = &search->nodes[block];
        struct flow_neighbours successors = search->graph->blocks.items[block].successors;
        if (node->next_successor == successors.count) {
            node->last_number = search->met_count;
            depth--;
            continue;
        }
        uint32_t next = successors.items[node->next_successor++];
        if (search->nodes[next].number == 0) {
            meet(search, next);
            search->stack[depth++] = next;
        }
    }
}

static bool descends_from(const struct search *search, uint32_t block, uint32_t ancestor)
{
    uint32_t number = search->nodes[block].number;
    return number >= search->nodes[ancestor].number &&
           number <= search->nodes[ancestor].last_number;
}

static uint32_t outermost_header(struct node *nodes, uint32_t block)
{
    while (nodes[block].outermost != block)
        block = nodes[block].outermost = nodes[nodes[block].outermost].outermost;
    return block;
}

/* The loop that is being gathered, and the blocks of it that wait on the stack. */
struct gathering {
    uint32_t header;
    size_t waiting_count;
    bool has_back_edge, has_side_entry;
};

static void add_predecessor(struct search *search, uint32_t block, struct gathering *gathering,
                            struct loop_forest *forest)
{
    if (!descends_from(search, block, gathering->header)) {
        VEC_PUSH(&search->nodes[gathering->header].entries, block);
        return;
    }
    gathering->has_back_edge = true;
    uint32_t member = outermost_header(search->nodes, block);
    if (member == gathering->header)
        return;
    if (forest->loop_of[member] == FLOW_NONE)
        forest->loop_of[member] = forest->count;
    else
        forest->loops[forest->loop_of[member]].parent = forest->count;
    search->nodes[member].outermost = gathering->header;
    search->stack[gathering->waiting_count++] = member;
}

/* Walks back from the header to all that it can reach and that leads to it. */
static void gather_loop(struct search *search, uint32_t header, struct loop_forest *forest)
{
    struct gathering gathering = {.header = header};
    struct flow_neighbours predecessors = search->graph->blocks.items[header].predecessors;
    for (uint32_t i = 0; i < predecessors.count; i++)
        add_predecessor(search, predecessors.items[i], &gathering, forest);
    while (gathering.waiting_count > 0) {
        struct node *member = &search->nodes[search->stack[--gathering.waiting_count]];
        VEC_EACH(entry, &member->entries) {
            /* A handler of exceptions that rejoins the loop is not below the function's entry. */
            gathering.has_side_entry |=
                !descends_from(search, *entry, header) && descends_from(search, *entry, 0);
            add_predecessor(search, *entry, &gathering, forest);
        }
        vec_release(&member->entries);
    }
    if (gathering.has_back_edge) {
        forest->loop_of[header] = forest->count;
        forest->loops[forest->count++] = (struct loop){
            .header = header, .parent = FLOW_NONE, .has_side_entry = gathering.has_side_entry};
    }
}

struct loop_forest loops_find(const struct flow_graph *graph, struct arena *arena)
{
    size_t count = graph->blocks.count;
    struct search search = {
        .graph = graph,
        .nodes = ARENA_ARRAY(arena, struct node, count),
        .order = ARENA_ARRAY(arena, uint32_t, count),
        .stack = ARENA_ARRAY(arena, uint32_t, count),
    };
    struct loop_forest forest = {
        .loops = ARENA_ARRAY(arena, struct loop, count),
        .loop_of = ARENA_ARRAY(arena, uint32_t, count),
    };
    for (uint32_t block = 0; block < count; block++) {
        forest.loop_of[block] = FLOW_NONE;
        if (search.nodes[block].number == 0) /* The entry, or a handler of exceptions. */
            search_from(&search, block);
    }
    for (size_t i = count; i-- > 0;)
        gather_loop(&search, search.order[i], &forest);
    for (size_t block = 0; block < count; block++)
        vec_release(&search.nodes[block].entries);
    return forest;
}

bool loops_contain(const struct loop_forest *forest, uint32_t loop, uint32_t block)
{
    uint32_t around = forest->loop_of[block];
    while (around < loop)
        around = forest->loops[around].parent;
    return around == loop;
}

/* A loop's instructions, counted by what they say about its width. */
struct vector_census {
    unsigned arithmetic_count, transfer_count, scalar_count, other_access_count, call_count;
    unsigned arithmetic_bits, transfer_bits;
};

static void count_instruction(const struct instruction *instruction, struct vector_census *census)
{
    struct traits traits = traits_of(instruction);
    census->call_count += instruction->kind == INSTRUCTION_CALL;
    census->scalar_count += traits.vector == VECTOR_SCALAR;
    if (traits.vector == VECTOR_ARITHMETIC) {
        census->arithmetic_count++;
        census->arithmetic_bits = MAX(census->arithmetic_bits, traits.vector_bits);
    } else if (traits.vector == VECTOR_TRANSFER) {
        census->transfer_count++;
        census->transfer_bits = MAX(census->transfer_bits, traits.vector_bits);
    } else {
        census->other_access_count += traits.accesses_memory;
    }
}

static unsigned width_of(const struct vector_census *census)
{
    /* Scalar code converts integers with the odd 128-bit operation, and copies structs with such
     * loads and stores. So those count only where they are the loop's main work. */
    bool is_incidental = census->arithmetic_bits <= 128 && census->transfer_count == 0 &&
                         census->arithmetic_count <= census->scalar_count;
    if (!is_incidental && census->arithmetic_count > 0)
        return census->arithmetic_bits;
    bool moves_vectors = census->scalar_count == 0 && census->call_count == 0 &&
                         census->transfer_count > census->other_access_count;
    return moves_vectors ? census->transfer_bits : 0;
}

unsigned *loops_vector_bits(const struct flow_graph *graph, const struct loop_forest *forest,
                            struct arena *arena)
{
    struct vector_census *censuses = ARENA_ARRAY(arena, struct vector_census, forest->count);
    for (size_t i = 0; i < graph->instructions.count; i++) {
        uint32_t loop = forest->loop_of[graph->block_of[i]];
        if (loop != FLOW_NONE)
            count_instruction(&graph->instructions.items[i], &censuses[loop]);
    }
    unsigned *bits = ARENA_ARRAY(arena, unsigned, forest->count);
    for (uint32_t loop = 0; loop < forest->count; loop++)
        bits[loop] = width_of(&censuses[loop]);
    return bits;
}
