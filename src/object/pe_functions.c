/* pe_functions.c: the sorted table of .pdata. */
#include "base/bisect.h"
#include "base/cursor.h"
#include "object/pe.h"

enum {
    ENTRY_BYTES = 12
};

size_t pe_function_count(const struct pe_image *pe)
{
    return pe->functions.size_bytes / ENTRY_BYTES;
}

struct pe_function pe_function(const struct pe_image *pe, size_t index)
{
    struct pe_function function = {0};
    if (index >= pe_function_count(pe))
        return function;
    struct cursor in = cursor_over(pe->functions);
    cursor_seek(&in, index * ENTRY_BYTES);
    function.start_rva = cursor_u32(&in);
    function.end_rva = cursor_u32(&in);
    function.unwind_rva = cursor_u32(&in);
    return function;
}

size_t pe_functions_up_to(const struct pe_image *pe, uint32_t rva)
{
    return BISECT(i, pe_function_count(pe), pe_function(pe, i).start_rva <= rva);
}
