/* instruction_text.c: see instruction_text.h. */
#include "isa/instruction_text.h"

#include <string.h>

#include "isa/decoder.h"

static void set_up_formatter(ZydisFormatter *formatter, enum instruction_syntax syntax)
{
    bool is_att = syntax == SYNTAX_ATT;
    ZydisFormatterInit(formatter, is_att ? ZYDIS_FORMATTER_STYLE_ATT : ZYDIS_FORMATTER_STYLE_INTEL);
    const struct {
        ZydisFormatterProperty property;
        ZyanUPointer value;
    } settings[] = {
        {ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, false},
        {ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE, ZYDIS_PADDING_DISABLED},
        {ZYDIS_FORMATTER_PROP_ADDR_PADDING_RELATIVE, ZYDIS_PADDING_DISABLED},
        {ZYDIS_FORMATTER_PROP_DISP_PADDING, ZYDIS_PADDING_DISABLED},
        {ZYDIS_FORMATTER_PROP_IMM_PADDING, ZYDIS_PADDING_DISABLED},
        {ZYDIS_FORMATTER_PROP_IMM_SIGNEDNESS, ZYDIS_SIGNEDNESS_AUTO},
        {ZYDIS_FORMATTER_PROP_FORCE_RELATIVE_RIPREL, true},
        {ZYDIS_FORMATTER_PROP_FORCE_SIZE, !is_att},
    };
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        ZydisFormatterSetProperty(formatter, settings[i].property, settings[i].value);
}

/* Zydis spells some conditions as the encoding does. Compilers and other tools write these. */
static void append_with_usual_condition(const char *text, struct text *out)
{
    static const char *const stems[] = {"j", "set", "cmov"};
    static const struct {
        const char *encoded, *usual;
    } conditions[] = {{"z ", "e "},   {"nz ", "ne "}, {"nb ", "ae "},
                      {"nbe ", "a "}, {"nl ", "ge "}, {"nle ", "g "}};
    for (size_t stem = 0; stem < COUNT_OF(stems); stem++) {
        for (size_t i = 0; text_starts_with(text, stems[stem]) && i < COUNT_OF(conditions); i++) {
            const char *rest = text + strlen(stems[stem]);
            if (text_starts_with(rest, conditions[i].encoded)) {
                text_printf(out, "%s%s%s", stems[stem], conditions[i].usual,
                            rest + strlen(conditions[i].encoded));
                return;
            }
        }
    }
    text_append_string(out, text);
}

void instruction_append_text(const struct instruction *instruction, enum instruction_syntax syntax,
                             struct text *out)
{
    ZydisFormatter formatter;
    set_up_formatter(&formatter, syntax);
    struct decoded decoded;
    char text[256];
    if (!decoder_decode(instruction, &decoded) ||
        ZYAN_FAILED(ZydisFormatterFormatInstruction(&formatter, &decoded.instruction,
                                                    decoded.operands,
                                                    decoded.instruction.operand_count_visible, text,
                                                    sizeof text, instruction->vaddr, NULL))) {
        text_printf(out, "(bad) 0x%02x", instruction->bytes[0]);
        return;
    }
    /* AT&T syntax puts a star before an indirect target, which Zydis 4.0 leaves out. */
    const char *space = strrchr(text, ' ');
    if (syntax == SYNTAX_ATT && instruction->is_indirect && space && !strchr(text, '*'))
        text_printf(out, "%.*s *%s", (int)(space - text), text, space + 1);
    else if (instruction->kind == INSTRUCTION_PADDING) /* Its operands only set its length. */
        text_append_string(out, "nop");
    else
        append_with_usual_condition(text, out);
}
