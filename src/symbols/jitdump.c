#include "symbols/jitdump.h"

#include <inttypes.h>

#include "base/cursor.h"
#include "base/key_sort.h"

enum {
    MAGIC = 0x4a695444,
    FILE_HEADER_BYTES = 40,
    RECORD_HEADER_BYTES = 16,
    LINE_HEADER_BYTES = 16,
    NEWEST_VERSION = 2,
    FLAG_USES_TSC = 1,
    MACHINE_I386 = 3,
    /* perf puts each function behind an ELF header, so V8 and LLVM add its size to every line's
     * address. Others follow the specification. */
    LINE_SHIFT_BYTES = 64,
};

enum record_kind {
    RECORD_LOAD,
    RECORD_MOVE,
    RECORD_DEBUG_INFO,
};

/* Coarse clocks lag by up to a scheduler tick. */
#define CLOCK_SLACK_NS (20 * NS_PER_MS)

typedef VEC(struct jit_line) line_list;

void jitdump_release(struct jitdump *dump)
{
    text_release(&dump->debug_record);
    id_map_release(&dump->positions_by_number);
    vec_release(&dump->codes);
    *dump = (struct jitdump){0};
}

static struct error *read_header(struct jitdump *dump, struct cursor in, uint64_t *size_bytes_out)
{
    uint32_t magic = cursor_u32(&in);
    uint32_t version = cursor_u32(&in);
    *size_bytes_out = cursor_u32(&in);
    dump->is_32_bit = cursor_u32(&in) == MACHINE_I386;
    cursor_u32(&in);
    dump->pid = cursor_u32(&in);
    cursor_u64(&in); /* A time, on no agreed clock. */
    dump->uses_tsc = cursor_u64(&in) & FLAG_USES_TSC;
    if (magic != MAGIC || *size_bytes_out < FILE_HEADER_BYTES)
        return error_new(ERROR_CORRUPT, "it does not start with a jitdump header");
    if (version > NEWEST_VERSION)
        return error_new(ERROR_VERSION, "its version, %" PRIu32 ", is unknown", version);
    dump->has_header = true;
    return NULL;
}

/* Code that has only its time. */
static struct jit_code date(const struct jitdump *dump, const struct jitdump_times *times,
                            uint64_t stamp)
{
    uint64_t age_ns = times->now_ns - stamp, life_ns = times->now_ns - times->start_ns;
    if (dump->uses_tsc) {
        double tsc_age_ns = (double)(times->now_tsc - stamp) * times->ns_per_tick;
        age_ns = tsc_age_ns < (double)times->now_ns ? (uint64_t)tsc_age_ns : UINT64_MAX;
    }
    if (age_ns > MIN(life_ns + CLOCK_SLACK_NS, times->now_ns))
        return (struct jit_code){.time_ns = times->unread_since_ns, .is_undated = true};
    return (struct jit_code){.time_ns = times->now_ns - age_ns};
}

/* Where the ":NUMBER" before `end` starts, or `end` if there is none. */
static const char *before_number(const char *name, const char *end)
{
    const char *at = end;
    while (at > name && at[-1] >= '0' && at[-1] <= '9')
        at--;
    return at < end && at > name && at[-1] == ':' ? at - 1 : end;
}

/* V8 ends a function's name in " SCRIPT:LINE:COLUMN", and in Node.js 18 has no column. Empty if
 * `name` does not. */
static void find_script(const char *name, struct text *out)
{
    const char *end = before_number(name, before_number(name, name + strlen(name)));
    if (!*end)
        return;
    const char *start = strstr(name, " /");
    if (!start)
        start = strchr(name, ' ');
    if (start && start < end)
        text_append(out, start + 1, (size_t)(end - start - 1));
}

static bool is_in_reach(const struct jit_code *code, uint64_t offset)
{
    return offset <= code->size_bytes + LINE_SHIFT_BYTES;
}

static bool is_printable(const char *text)
{
    const unsigned char *at = (const unsigned char *)text;
    while (*at >= ' ')
        at++;
    return !*at;
}

/* Node.js 18 and 20 may fill the room for a script's name with stray bytes, NULs among them. */
static const char *read_file_name(struct cursor *in, const struct jit_code *code,
                                  const struct text *script, bool is_last)
{
    size_t start = in->pos_bytes;
    const char *name = cursor_string(in);
    struct cursor next = *in;
    bool fits = is_last ? cursor_left(in) < sizeof(uint64_t)
                        : is_in_reach(code, cursor_u64(&next) - code->start_vaddr);
    if (!script->length || (fits && is_printable(name)))
        return name;
    cursor_seek(in, start + script->length + 1);
    return script->data;
}

static bool read_lines(struct cursor in, const struct jit_code *code, const struct text *script,
                       line_list *out)
{
    uint64_t count = cursor_u64(&in);
    if (count > cursor_left(&in) / LINE_HEADER_BYTES)
        return false;
    const char *file = "";
    for (uint64_t i = 0; i < count; i++) {
        uint64_t offset = cursor_u64(&in) - code->start_vaddr;
        uint32_t line = cursor_u32(&in);
        cursor_u32(&in); /* The column. */
        const char *name = read_file_name(&in, code, script, i + 1 == count);
        if (strcmp(name, "\xff") != 0 && strcmp(name, file) != 0) /* The first is "the same". */
            file = name;
        if (is_in_reach(code, offset))
            VEC_PUSH(out, (struct jit_line){offset, file, line});
    }
    return !in.failed && out->count > 0;
}

/* Functions mostly have a line at their start, and none past their end, which tells whether the
 * file's addresses are shifted. */
static void unshift_lines(struct jitdump *dump, const struct jit_code *code, line_list *lines)
{
    uint64_t first = lines->items[0].offset, last = lines->items[lines->count - 1].offset;
    if (first < LINE_SHIFT_BYTES)
        dump->line_addresses = JITDUMP_LINES_EXACT;
    else if (last > code->size_bytes ||
             (first == LINE_SHIFT_BYTES && dump->line_addresses == JITDUMP_LINES_UNKNOWN))
        dump->line_addresses = JITDUMP_LINES_SHIFTED;
    if (dump->line_addresses != JITDUMP_LINES_SHIFTED)
        return;
    VEC_EACH(line, lines)
        line->offset -= LINE_SHIFT_BYTES;
}

/* A forked child may go on writing to its parent's file. */
static uint32_t read_child_pid(const struct jitdump *dump, struct cursor *in,
                               const struct jit_index *index)
{
    uint32_t pid = cursor_u32(in);
    cursor_u32(in); /* The thread. */
    return pid == dump->pid || pid == index->own_pid ? 0 : pid;
}

static void remember(struct jitdump *dump, uint64_t number, const struct jit_code *code)
{
    if (!code)
        return;
    uint32_t position = id_map_intern(&dump->positions_by_number, number);
    VEC_EXTEND(&dump->codes, position);
    dump->codes.items[position - 1] = code;
}

static void read_load(struct jitdump *dump, struct cursor in, struct jit_code code,
                      struct jit_index *index)
{
    code.child_pid = read_child_pid(dump, &in, index);
    cursor_u64(&in); /* The same address, as a rule. */
    code.start_vaddr = cursor_u64(&in);
    code.size_bytes = cursor_u64(&in);
    uint64_t number = cursor_u64(&in);
    code.name = cursor_string(&in);
    code.bytes = cursor_bytes(&in, code.size_bytes).data;
    code.is_32_bit = dump->is_32_bit;
    if (!*code.name)
        return;

    CLEANUP(vec_release) line_list lines = {0};
    CLEANUP(text_release) struct text script = {0};
    struct cursor debug = cursor_over(
        (struct bytes){(const uint8_t *)dump->debug_record.data, dump->debug_record.length});
    bool has_debug_record = cursor_u64(&debug) == code.start_vaddr;
    find_script(code.name, &script);
    if (has_debug_record && read_lines(debug, &code, &script, &lines)) {
        VEC_SORT_BY_KEY(&lines);
        unshift_lines(dump, &code, &lines);
        code.lines = lines.items;
        code.line_count = (uint32_t)lines.count;
        code.file = lines.items[0].file;
    }
    remember(dump, number, jit_index_add(index, &code));
    if (has_debug_record)
        text_set_length(&dump->debug_record, 0);
}

static void read_move(struct jitdump *dump, struct cursor in, uint64_t time_ns,
                      struct jit_index *index)
{
    uint32_t child_pid = read_child_pid(dump, &in, index);
    cursor_u64(&in); /* The new address again, as a rule. */
    uint64_t old_vaddr = cursor_u64(&in);
    uint64_t new_vaddr = cursor_u64(&in);
    cursor_u64(&in); /* The size, which cannot change. */
    uint64_t number = cursor_u64(&in);
    uint32_t position = id_map_get(&dump->positions_by_number, number);
    const struct jit_code *code = position ? dump->codes.items[position - 1] : NULL;
    if (!in.failed && code && code->start_vaddr == old_vaddr && code->child_pid == child_pid)
        remember(dump, number, jit_index_move(index, code, new_vaddr, time_ns));
}

static void read_record(struct jitdump *dump, uint32_t kind, struct jit_code dated,
                        struct bytes body, struct jit_index *index)
{
    if (kind == RECORD_LOAD) {
        read_load(dump, cursor_over(body), dated, index);
    } else if (kind == RECORD_MOVE) {
        read_move(dump, cursor_over(body), dated.time_ns, index);
    } else if (kind == RECORD_DEBUG_INFO) {
        text_set_length(&dump->debug_record, 0);
        text_append(&dump->debug_record, body.data, body.size_bytes);
    }
}

struct error *jitdump_parse(struct jitdump *dump, struct bytes bytes, bool is_all,
                            const struct jitdump_times *times, struct jit_index *index,
                            uint64_t *used_bytes_out)
{
    struct cursor in = cursor_over(bytes);
    *used_bytes_out = 0;
    if (!dump->has_header) {
        struct cursor start = in;
        bool is_written = cursor_left(&in) >= FILE_HEADER_BYTES && cursor_u64(&start) != 0;
        return is_written ? read_header(dump, in, used_bytes_out) : NULL;
    }
    while (cursor_left(&in) >= RECORD_HEADER_BYTES) {
        uint32_t kind = cursor_u32(&in);
        uint32_t size_bytes = cursor_u32(&in);
        uint64_t stamp = cursor_u64(&in);
        if (size_bytes == 0 && stamp == 0) /* Room that is made, but not written yet. */
            break;
        if (size_bytes < RECORD_HEADER_BYTES)
            return error_new(ERROR_CORRUPT, "a record is shorter than its header");
        size_t body_bytes = size_bytes - RECORD_HEADER_BYTES;
        if (body_bytes > cursor_left(&in) && (!is_all || *used_bytes_out > 0))
            break;
        read_record(dump, kind, date(dump, times, stamp),
                    cursor_bytes(&in, MIN(body_bytes, cursor_left(&in))), index);
        *used_bytes_out += size_bytes;
    }
    return NULL;
}
