/* form.h: the encodings of attribute values. */
#pragma once

#include "symbols/dwarf/file.h"

enum {
    DWARF_VARIABLE_BYTES = 0xff
};

/* For a string, a block or 16 bytes of data, `number` is where they start in the cursor's data. */
struct dwarf_value {
    uint64_t number;
    uint16_t form;
};

/* DWARF_VARIABLE_BYTES if the size depends on the value, or the form is unknown. */
uint8_t dwarf_form_bytes(uint16_t form, struct dwarf_format format);
/* An unknown form fails the cursor. */
struct dwarf_value dwarf_form_read(struct cursor *in, uint16_t form, struct dwarf_format format);
bool dwarf_form_is_address(uint16_t form);
