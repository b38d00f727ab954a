/* resolution.c: the second pass. */
#include "record/resolver_state.h"

struct error *resolver_complete(struct resolver *resolver, const struct store_reader *result,
                                struct store_batch *batch)
{
    symbol_rows_adopt(&resolver->rows, result);
    VEC_EACH(module, &resolver->modules) {
        struct module_state_row state = {(*module)->id, (*module)->state_flags,
                                         text_string(&(*module)->problems)};
        store_batch_add(batch, TABLE_MODULE_STATES, &state);
    }
    return NULL;
}
