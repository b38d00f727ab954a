/* pdata_frame.h: what a function has put on the stack, by its unwind codes or by its epilogue. */
#pragma once

#include "object/pe.h"
#include "unwind/rule.h"

/* Positions count up from the stack pointer, as it is without what alloca() took. */
struct pdata_frame {
    int64_t return_position;
    int64_t saved_positions[REGISTER_COUNT];
    uint32_t saved_mask;
    bool has_frame_pointer, is_interrupted;
    uint8_t frame_register;
    int64_t frame_pointer_position;
};

/* `number` is the processor's own for the register. */
void pdata_frame_pop(struct pdata_frame *frame, unsigned number);

/* The entry that covers the address. False if none does. */
bool pdata_frame_find(const struct pe_image *pe, uint32_t rva, struct pe_function *out);
/* The entry that ends its chain, which is that of its function's start. */
struct pe_function pdata_frame_primary(const struct object_file *object, struct pe_function entry);

/* Undoes as much of the prologue as has run at `rva`. False if the codes make no sense. */
bool pdata_frame_of_prologue(const struct object_file *object, struct pe_function entry,
                             uint32_t rva, struct pdata_frame *out);
/* Runs the rest of an epilogue. False unless the code at `rva` is only pops and a way out. */
bool pdata_frame_of_epilogue(const struct object_file *object, uint32_t rva,
                             struct pdata_frame *out);

struct unwind_row pdata_frame_row(const struct pdata_frame *frame);
