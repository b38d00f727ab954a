/* wording.c: see wording.h. */
#include "query/hazards/wording.h"

#include <inttypes.h>

#include "base/x86.h"
#include "isa/burst.h"

enum {
    /* Past the reach of the model of aliasing, and of the CPUs that it stands for. */
    SAFE_DISTANCE_BYTES = 512
};

/* A finding that is being told. */
struct telling {
    const struct evidence *evidence;
    const struct finding *finding;
    const struct burst_hit_row *example;
    uint32_t size_bytes;
    struct arena *arena;
    bool is_remedy;
    struct text text;
};

const char *wording_access(uint32_t flags)
{
    if (!(flags & ACCESS_WRITES))
        return "load";
    return flags & ACCESS_READS ? "update" : "store";
}

const char *wording_region(const struct profile *profile, uint32_t place)
{
    static const char *const names[] = {[DATA_UNKNOWN] = "",
                                        [DATA_GLOBAL] = "global",
                                        [DATA_STACK] = "stack",
                                        [DATA_HEAP] = "heap",
                                        [DATA_THREAD_LOCAL] = "thread-local"};
    const struct data_place_row *places = profile_rows(profile, TABLE_DATA_PLACES);
    return names[places[place].region < COUNT_OF(names) ? places[place].region : DATA_UNKNOWN];
}

/* With its offset. "" for a place that is no variable. */
static const char *variable_at(const struct profile *profile, uint32_t place, struct arena *arena)
{
    const struct data_place_row *places = profile_rows(profile, TABLE_DATA_PLACES);
    const struct data_name_row *names = profile_rows(profile, TABLE_DATA_NAMES);
    const struct module_row *modules = profile_rows(profile, TABLE_MODULES);
    if (*names[place].name || !places[place].module)
        return names[place].name;
    return arena_printf(arena, "%s+0x%" PRIx64, text_base_name(modules[places[place].module].path),
                        places[place].offset);
}

const char *wording_data(const struct profile *profile, uint32_t place, struct arena *arena)
{
    const struct data_name_row *names = profile_rows(profile, TABLE_DATA_NAMES);
    const char *name = variable_at(profile, place, arena), *plus = strrchr(name, '+');
    if (*names[place].name && plus && text_starts_with(plus, "+0x"))
        return arena_copy(arena, name, (size_t)(plus - name));
    return *name ? name : wording_region(profile, place);
}

const char *wording_place(const struct evidence *evidence,
                          const struct met_instruction *instruction, struct arena *arena)
{
    const struct file_row *files = profile_rows(evidence->profile, TABLE_FILES);
    struct frame frame = evidence_frame(evidence, instruction->address);
    if (frame.line)
        return arena_printf(arena, "%s:%" PRIu32, text_base_name(files[frame.file].path),
                            frame.line);
    return arena_printf(arena, "0x%" PRIx64, frame.offset);
}

unsigned wording_alignment_bytes(uint64_t address_bits)
{
    return address_bits ? 1U << __builtin_ctzll(address_bits | X86_CACHE_LINE_BYTES) : 0;
}

/* As a noun: "the global table+0x8" or "heap data" in the evidence, and "the global table" or
 * "this heap data" in a remedy. */
static const char *data_phrase(const struct telling *telling, uint32_t place)
{
    const struct profile *profile = telling->evidence->profile;
    const char *region = wording_region(profile, place);
    const char *variable = variable_at(profile, place, telling->arena);
    if (!*variable)
        return arena_printf(telling->arena, "%s%s%sdata", telling->is_remedy ? "this " : "", region,
                            *region ? " " : "");
    if (telling->is_remedy || telling->finding->pattern->moves_in_data)
        variable = wording_data(profile, place, telling->arena);
    return arena_printf(telling->arena, "the global %s", variable);
}

/* "8-byte load of heap data (aligned to 4)" */
static const char *access_phrase(const struct telling *telling, bool is_other)
{
    const struct burst_hit_row *example = telling->example;
    const struct met_pattern *pattern = telling->finding->pattern;
    uint32_t flags = is_other ? example->other_flags : example->flags;
    unsigned alignment_bytes =
        wording_alignment_bytes(is_other ? pattern->other_address_bits : pattern->address_bits);
    return arena_printf(
        telling->arena, "%" PRIu32 "-byte %s %s %s%s",
        is_other ? example->other_size_bytes : telling->size_bytes, wording_access(flags),
        flags & ACCESS_READS ? "of" : "to",
        data_phrase(telling, is_other ? example->other_data : example->data),
        alignment_bytes ? arena_printf(telling->arena, " (aligned to %u)", alignment_bytes) : "");
}

static const char *other_place(const struct telling *telling)
{
    const struct met_instruction *other = telling->finding->other;
    return other ? wording_place(telling->evidence, other, telling->arena) : "an unknown place";
}

static void tell_store(struct telling *telling)
{
    const struct burst_hit_row *example = telling->example;
    uint64_t distance_bytes =
        MAX(example->vaddr, example->other_vaddr) - MIN(example->vaddr, example->other_vaddr);
    text_printf(&telling->text,
                telling->finding->kind == HAZARD_STORE_FORWARD
                    ? "is only partly covered by the %s"
                    : "has the low 12 address bits of the %s",
                access_phrase(telling, true));
    text_printf(&telling->text, " at %s, %" PRIu32 " instruction%s earlier", other_place(telling),
                example->step_count, example->step_count == 1 ? "" : "s");
    if (telling->finding->kind == HAZARD_4K_ALIAS)
        text_printf(&telling->text, " and %" PRIu64 " bytes away", distance_bytes);
}

static void tell_split(struct telling *telling)
{
    const struct finding *finding = telling->finding;
    text_printf(&telling->text,
                "crosses a %d-byte cache line (for example from its byte %" PRIu64 ")",
                X86_CACHE_LINE_BYTES, telling->example->vaddr % X86_CACHE_LINE_BYTES);
    if (finding->page_count == finding->hit_count)
        text_append_string(&telling->text, ", and each time a page too");
    else if (finding->page_count)
        text_printf(&telling->text, ", and %" PRIu64 " times a page too", finding->page_count);
}

static void tell_sharing(struct telling *telling)
{
    const struct burst_hit_row *example = telling->example;
    text_printf(&telling->text, "shares %s with another thread's %s at %s",
                telling->finding->kind == HAZARD_TRUE_SHARING ? "its bytes"
                                                              : "a cache line, but no byte,",
                access_phrase(telling, true), other_place(telling));
    if (telling->finding->kind == HAZARD_FALSE_SHARING)
        text_printf(&telling->text, "; they are at bytes %" PRIu64 " and %" PRIu64 " of the line",
                    example->vaddr % X86_CACHE_LINE_BYTES,
                    example->other_vaddr % X86_CACHE_LINE_BYTES);
}

static void tell_frequency(struct telling *telling)
{
    const struct finding *finding = telling->finding;
    const struct met_pattern *pattern = finding->pattern;
    text_printf(&telling->text,
                ". This held in %" PRIu64 " of %" PRIu64 " accesses (%.0f%%), modelled "
                "from addresses and not counted.",
                finding->hit_count, finding->count,
                report_percent(finding->hit_count, finding->count));
    if (pattern->guessed_burst_count > pattern->burst_count / 2)
        text_append_string(&telling->text,
                           " A branch before it was guessed, so the share is rough.");
    if (pattern->same_cpu_burst_count > pattern->burst_count / 2)
        text_append_string(&telling->text,
                           " The threads mostly took turns on one CPU, where sharing "
                           "costs nothing.");
}

static struct telling begin(const struct evidence *evidence, const struct finding *finding,
                            struct arena *arena)
{
    return (struct telling){evidence, finding, &finding->pattern->example,
                            finding->instruction->size_bytes, .arena = arena};
}

static void telling_release(struct telling *telling)
{
    text_release(&telling->text);
}

const char *wording_evidence(const struct evidence *evidence, const struct finding *finding,
                             struct arena *arena)
{
    CLEANUP(telling_release) struct telling telling = begin(evidence, finding, arena);
    text_printf(&telling.text, "The %s ", access_phrase(&telling, false));
    if (finding->kind == HAZARD_LINE_SPLIT)
        tell_split(&telling);
    else if (finding_is_sharing(finding))
        tell_sharing(&telling);
    else
        tell_store(&telling);
    tell_frequency(&telling);
    return arena_copy_string(arena, text_string(&telling.text));
}

static const char *forwarding_remedy(const struct telling *telling)
{
    uint32_t store_bytes = telling->example->other_size_bytes;
    if (telling->size_bytes > store_bytes)
        return arena_printf(
            telling->arena,
            "Put the value together in a register, and use it from there or write it "
            "with one %" PRIu32 "-byte store at %s; or read it in %" PRIu32
            "-byte parts, as it was written.",
            telling->size_bytes, other_place(telling), store_bytes);
    return arena_printf(telling->arena,
                        "Load from the same offsets as the store at %s and shift the values in "
                        "registers, or do the stores in a pass of their own before the loads.",
                        other_place(telling));
}

static const char *split_remedy(const struct telling *telling)
{
    unsigned alignment_bytes = 2;
    while (alignment_bytes < MIN(telling->size_bytes, X86_CACHE_LINE_BYTES))
        alignment_bytes *= 2;
    const char *region = wording_region(telling->evidence->profile, telling->example->data);
    return arena_printf(
        telling->arena,
        "Align %s to %u bytes with %s(%u%s), and keep offsets and row lengths in it "
        "multiples of %u: unpack the struct, or peel the loop's first elements.",
        data_phrase(telling, telling->example->data), alignment_bytes,
        strcmp(region, "heap") ? "alignas" : "aligned_alloc", alignment_bytes,
        strcmp(region, "heap") ? "" : ", size", alignment_bytes);
}

static const char *false_sharing_remedy(const struct telling *telling)
{
    const struct burst_hit_row *example = telling->example;
    const char *data = data_phrase(telling, example->data);
    const char *other_data = data_phrase(telling, example->other_data);
    return arena_printf(
        telling->arena,
        "Give %s a cache line of its own, with alignas(%d) or padding; or work in a "
        "local variable and store it once.",
        strcmp(data, other_data)
            ? arena_printf(telling->arena, "each of %s and %s", data, other_data)
            : arena_printf(telling->arena, "each thread's part of %s", data),
        X86_CACHE_LINE_BYTES);
}

const char *wording_remedy(const struct evidence *evidence, const struct finding *finding,
                           struct arena *arena)
{
    struct telling telling = begin(evidence, finding, arena);
    telling.is_remedy = true;
    const char *data = data_phrase(&telling, telling.example->data);
    switch (finding->kind) {
    case HAZARD_STORE_FORWARD:
        return forwarding_remedy(&telling);
    case HAZARD_4K_ALIAS:
        return arena_printf(
            arena,
            "Pad or offset %s, so that its distance from what %s writes is at least %d "
            "bytes off a multiple of %d; or load before that store.",
            data, other_place(&telling), SAFE_DISTANCE_BYTES, X86_PAGE_BYTES);
    case HAZARD_LINE_SPLIT:
        return split_remedy(&telling);
    case HAZARD_FALSE_SHARING:
        return false_sharing_remedy(&telling);
    default:
        return arena_printf(arena,
                            "Padding cannot help. Give each thread its own copy of %s and combine "
                            "them at the end, or write it less often, in batches.",
                            data);
    }
}
