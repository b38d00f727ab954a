#include "symbols/demangle.h"

#include <ctype.h>
#include <inttypes.h>
#include <libiberty/demangle.h>
#include <setjmp.h>
#include <string.h>

#include "base/hash.h"
#include "base/text.h"
#include "symbols/msvc/undecorate.h"

enum {
    /* The demangler works on the stack, and needs a few hundred bytes of it for each of these. */
    SYMBOL_LIMIT_BYTES = 8192,
    CUT_NAME_BYTES = 120,
    CPP_OPTIONS = DMGL_ANSI | DMGL_RET_DROP | DMGL_NO_RECURSE_LIMIT,
};

struct output {
    char text[2 * DEMANGLE_NAME_LIMIT_BYTES + 1];
    size_t length;
    bool overflowed;
    jmp_buf give_up;
};

typedef int demangler(const char *symbol, int options, demangle_callbackref write, void *context);

/* The length without `suffix`, or 0 if the text does not end in it. */
static size_t length_before(const char *text, size_t length, const char *suffix)
{
    size_t suffix_length = strlen(suffix);
    if (length <= suffix_length ||
        memcmp(text + length - suffix_length, suffix, suffix_length) != 0)
        return 0;
    return length - suffix_length;
}

static size_t without_number(const char *symbol, size_t length)
{
    size_t end = length;
    while (end && isdigit((unsigned char)symbol[end - 1]))
        end--;
    return end > 1 && end < length && symbol[end - 1] == '.' ? end - 1 : length;
}

static size_t without_one_suffix(const char *symbol, size_t length)
{
    static const char *const numbered[] = {".isra", ".constprop", ".part",        ".lto_priv",
                                           ".llvm", ".__uniq",    ".specialized", ".clone"};
    size_t unnumbered = without_number(symbol, length), stem = 0;
    if ((stem = length_before(symbol, unnumbered, ".cold")) ||
        (stem = length_before(symbol, unnumbered, ".localalias")))
        return stem;
    for (size_t i = 0; i < COUNT_OF(numbered) && unnumbered < length; i++) {
        if ((stem = length_before(symbol, unnumbered, numbered[i])))
            return stem;
    }
    /* A bare number marks a nested or renamed function. After another suffix, as in ._omp_fn.1, it
     * tells functions apart. */
    return memchr(symbol, '.', unnumbered) ? length : unnumbered;
}

size_t demangle_stem_length(const char *symbol)
{
    size_t length = strcspn(symbol, "@");
    for (size_t shorter; (shorter = without_one_suffix(symbol, length)) < length;)
        length = shorter;
    return length ? length : strlen(symbol);
}

size_t demangle_hot_length(const char *symbol)
{
    return length_before(symbol, without_number(symbol, strlen(symbol)), ".cold");
}

/* A short symbol can stand for gigabytes of text, so this leaves the demangler when it is full. */
static void write_piece(const char *piece, size_t length, void *context)
{
    struct output *out = context;
    size_t kept = MIN(length, sizeof out->text - 1 - out->length);
    memcpy(out->text + out->length, piece, kept);
    out->length += kept;
    out->text[out->length] = 0;
    out->overflowed = kept < length;
    if (out->overflowed)
        longjmp(out->give_up, 1);
}

static bool run_demangler(demangler *run, const char *symbol, int options, struct output *out)
{
    out->length = 0;
    out->overflowed = false;
    if (setjmp(out->give_up))
        return true;
    return run(symbol, options, write_piece, out) && out->length;
}

static void drop_abi_tags(struct output *out)
{
    for (char *tag = out->text, *end; (tag = strstr(tag, "[abi:")) && (end = strchr(tag, ']'));)
        memmove(tag, end + 1, strlen(end + 1) + 1);
    out->length = strlen(out->text);
}

/* Where the parameter list starts, or the length if there is none. */
static size_t find_parameters(const struct output *out)
{
    const char *close = strrchr(out->text, ')');
    if (!close || strpbrk(close, ":>}"))
        return out->length;
    size_t depth = 0;
    for (size_t i = (size_t)(close - out->text); i > 0; i--) {
        depth += (out->text[i] == ')') - (out->text[i] == '(');
        if (depth == 0)
            return i;
    }
    return out->length;
}

static const char *cut(const char *name, size_t length, uint64_t hash, struct arena *arena)
{
    size_t kept = MIN(length, CUT_NAME_BYTES);
    while (kept && kept < length && (name[kept] & 0xc0) == 0x80) /* Inside a UTF-8 character. */
        kept--;
    return arena_printf(arena, "%.*s...#%08" PRIx32, (int)kept, name, (uint32_t)hash);
}

const char *demangle_copy_plain(const char *name, size_t length, struct arena *arena)
{
    if (length > DEMANGLE_NAME_LIMIT_BYTES)
        return cut(name, length, hash_bytes(name, length), arena);
    return arena_copy(arena, name, length);
}

static struct function_name keep_name(const struct output *out, size_t length, const char *symbol,
                                      struct arena *arena)
{
    if (length <= DEMANGLE_NAME_LIMIT_BYTES)
        return (struct function_name){arena_copy(arena, out->text, length), "", "", false};
    const char *name = cut(out->text, length, hash_bytes(symbol, strlen(symbol)), arena);
    return (struct function_name){name, "", arena_copy_string(arena, symbol), false};
}

static bool demangle_cpp(const char *symbol, struct arena *arena, struct function_name *result)
{
    struct output out;
    if (!run_demangler(cplus_demangle_v3_callback, symbol, CPP_OPTIONS | DMGL_PARAMS, &out))
        return false;
    bool overflowed = out.overflowed;
    if (overflowed && !run_demangler(cplus_demangle_v3_callback, symbol, CPP_OPTIONS, &out))
        return false;
    drop_abi_tags(&out);
    size_t name_length = overflowed ? out.length : find_parameters(&out);
    *result = keep_name(&out, name_length, symbol, arena);
    result->parameters =
        overflowed
            ? arena_printf(arena, "(%s)", cut("", 0, hash_bytes(symbol, strlen(symbol)), arena))
            : arena_copy_string(arena, out.text + name_length);
    return true;
}

static bool demangle_mangled(char *symbol, struct arena *arena, struct function_name *result)
{
    /* Rust goes first, because its older symbols are valid C++ that ends in a hash. */
    struct output out;
    if (run_demangler(rust_demangle_callback, symbol, DMGL_NO_OPTS, &out)) {
        *result = keep_name(&out, out.length, symbol, arena);
        return true;
    }
    char *dot = strchr(symbol, '.');
    if (dot)
        *dot = 0;
    bool is_cpp = demangle_cpp(symbol, arena, result);
    if (is_cpp && dot)
        result->name = arena_printf(arena, "%s.%s", result->name, dot + 1);
    return is_cpp;
}

static struct function_name demangle_msvc(const char *symbol, struct arena *arena)
{
    CLEANUP(speller_release) struct speller speller = {0};
    const char *name = symbol, *parameters = "";
    if (strlen(symbol) >= SYMBOL_LIMIT_BYTES ||
        !msvc_undecorate(&speller, symbol, &name, &parameters)) {
        name = symbol;
        parameters = "";
    }
    bool is_cut = strlen(name) > DEMANGLE_NAME_LIMIT_BYTES;
    return (struct function_name){demangle_copy_plain(name, strlen(name), arena),
                                  demangle_copy_plain(parameters, strlen(parameters), arena),
                                  is_cut ? arena_copy_string(arena, symbol) : "", false};
}

/* stdcall makes _NAME@BYTES of a name, and fastcall @NAME@BYTES. The end goes as a version does. */
static const char *without_convention(const char *symbol)
{
    const char *size = strrchr(symbol, '@');
    bool is_decorated = size && size > symbol + 1 && size[1] && size[-1] != '@' &&
                        !size[1 + strspn(size + 1, "0123456789")];
    bool is_mangled =
        text_starts_with(symbol, "_Z") && (symbol[2] == 'N' || isdigit((unsigned char)symbol[2]));
    return symbol + (is_decorated && !is_mangled && (symbol[0] == '_' || symbol[0] == '@'));
}

struct function_name demangle(const char *symbol, struct arena *arena)
{
    if (symbol[0] == '?')
        return demangle_msvc(symbol, arena);
    symbol = without_convention(symbol);
    if (text_starts_with(symbol, "__GI_")) /* glibc's names for its calls to itself. */
        symbol += strlen("__GI_");
    size_t length = demangle_stem_length(symbol);
    struct function_name result = {"", "", "", false};
    if (symbol[0] == '_' && length < SYMBOL_LIMIT_BYTES) {
        char stem[SYMBOL_LIMIT_BYTES];
        memcpy(stem, symbol, length);
        stem[length] = 0;
        if ((stem[1] == 'Z' || stem[1] == 'R') && demangle_mangled(stem, arena, &result))
            return result;
        const char *infix = stem[1] == '_' ? strstr(stem + 2, "_MOD_") : NULL;
        if (infix) { /* gfortran's __MODULE_MOD_PROCEDURE */
            result.name = arena_printf(arena, "%.*s::%s", (int)(infix - stem - 2), stem + 2,
                                       infix + strlen("_MOD_"));
            return result;
        }
    }
    result.name = demangle_copy_plain(symbol, length, arena);
    return result;
}
