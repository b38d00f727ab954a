/* instruction_text.c: see instruction_text.h. */
#include "isa/instruction_text.h"

#include <string.h>

#include "isa/decoder.h"
#include "isa/traits.h"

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
static bool append_condition(const char *name, struct text *out)
{
    static const char *const stems[] = {"j", "set", "cmov"};
    static const struct {
        const char *encoded, *usual;
    } conditions[] = {{"z", "e"},   {"nz", "ne"}, {"nb", "ae"},
                      {"nbe", "a"}, {"nl", "ge"}, {"nle", "g"}};
    for (size_t stem = 0; stem < COUNT_OF(stems); stem++) {
        for (size_t i = 0; text_starts_with(name, stems[stem]) && i < COUNT_OF(conditions); i++) {
            if (strcmp(name + strlen(stems[stem]), conditions[i].encoded) == 0) {
                text_printf(out, "%s%s", stems[stem], conditions[i].usual);
                return true;
            }
        }
    }
    return false;
}

static const char *size_suffix(const ZydisDecodedOperand *operand)
{
    return operand->size == 8 ? "b" : operand->size == 16 ? "w" : operand->size == 32 ? "l" : "q";
}

/* Where the GNU assembler's name is not Zydis's, which is Intel's with a size after it. */
static bool append_att_name(const struct instruction *instruction, const struct decoded *decoded,
                            const char *name, struct text *out)
{
    static const struct {
        const char *intel, *att;
    } renamed[] = {{"cdqe", "cltq"}, {"cdq", "cltd"}, {"cqo", "cqto"}, {"cwde", "cwtl"}};
    for (size_t i = 0; i < COUNT_OF(renamed); i++) {
        if (strcmp(name, renamed[i].intel) == 0) {
            text_append_string(out, renamed[i].att);
            return true;
        }
    }
    if (text_starts_with(name, "movzx") || text_starts_with(name, "movsx")) {
        text_printf(out, "%.4s%s%s", name, size_suffix(&decoded->operands[1]),
                    size_suffix(&decoded->operands[0]));
        return true;
    }
    bool needs_no_size = traits_of(instruction).vector_bits > 0 && !strstr(name, "cvtsi2");
    if (needs_no_size)
        text_append_string(out, name);
    return needs_no_size;
}

/* `text` is the formatter's: any prefixes, the mnemonic, and the operands. */
static void append_respelt(const struct instruction *instruction, const struct decoded *decoded,
                           enum instruction_syntax syntax, const char *text, struct text *out)
{
    const char *name = ZydisMnemonicGetString(decoded->instruction.mnemonic);
    const char *start = strstr(text, name);
    start = start ? start : text;
    const char *end = start + strcspn(start, " ");
    text_append(out, text, start - text);
    if (!append_condition(name, out) &&
        !(syntax == SYNTAX_ATT && append_att_name(instruction, decoded, name, out)))
        text_append(out, start, end - start);
    /* AT&T syntax puts a star before an indirect target, which Zydis 4.0 leaves out. */
    if (syntax == SYNTAX_ATT && instruction->is_indirect && *end && !strchr(end, '*'))
        text_printf(out, " *%s", end + 1);
    else if (instruction->kind != INSTRUCTION_PADDING) /* A nop's operands only set its length. */
        text_append_string(out, end);
}

void instruction_append_text(const struct instruction *instruction, enum instruction_syntax syntax,
                             struct text *out)
{
    ZydisFormatter formatter;
    set_up_formatter(&formatter, syntax);
    struct decoded decoded;
    char text[256];
    if (decoder_decode(instruction, &decoded) &&
        ZYAN_SUCCESS(ZydisFormatterFormatInstruction(&formatter, &decoded.instruction,
                                                     decoded.operands,
                                                     decoded.instruction.operand_count_visible,
                                                     text, sizeof text, instruction->vaddr, NULL)))
        append_respelt(instruction, &decoded, syntax, text, out);
    else
        text_printf(out, "(bad) 0x%02x", instruction->bytes[0]);
}
