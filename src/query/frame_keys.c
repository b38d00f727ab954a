/* frame_keys.c: the keys that describe a frame. */
#include <inttypes.h>

#include "query/key.h"

/* A raw value is an id, or, for a frame that has none, this bit and the frame's address. */
#define BY_ADDRESS (UINT64_C(1) << 32)

static uint64_t id_or_address(uint32_t id, const struct frame *frame)
{
    return id ? id : BY_ADDRESS | frame->address;
}

static struct frame frame_of_address(const struct key_use *use, uint64_t raw)
{
    struct frame frame = frame_at(use->profile, (struct site){.address = (uint32_t)raw}, true);
    frame.function = 0;
    return frame;
}

/* A path may be typed whole, or from any folder on. */
static void spell_path(const struct key_use *use, const char *path, const char *suffix,
                       struct spellings *out)
{
    const unsigned folder_limit = 64;
    for (unsigned i = 0; *path && i < folder_limit; i++) {
        VEC_PUSH(&out->texts, *suffix ? arena_printf(use->arena, "%s%s", path, suffix) : path);
        path += strcspn(path, "/\\");
        path += *path != '\0';
    }
}

static uint64_t function_of(const struct key_use *use, const struct frame *frame)
{
    (void)use;
    return id_or_address(frame->function, frame);
}

static struct cell show_function(const struct key_use *use, uint64_t raw)
{
    struct frame frame =
        raw & BY_ADDRESS ? frame_of_address(use, raw) : (struct frame){.function = (uint32_t)raw};
    return cell_text(frame_function_name(use->profile, &frame, use->arena));
}

static void spell_function(const struct key_use *use, uint64_t raw, struct spellings *out)
{
    if (raw & BY_ADDRESS)
        return;
    const struct function_row *functions = profile_rows(use->profile, TABLE_FUNCTIONS);
    const struct function_row *function = &functions[raw];
    if (out->is_for_equality && *function->parameters)
        VEC_PUSH(&out->texts,
                 arena_printf(use->arena, "%s%s", function->name, function->parameters));
    for (const char *alias = function->aliases; out->is_for_equality && *alias;) {
        size_t length = strcspn(alias, "\n");
        VEC_PUSH(&out->texts, arena_copy(use->arena, alias, length));
        alias += length + (alias[length] != '\0');
    }
}

const struct key function_key = {
    .column = {"function", "Function", STYLE_FUNCTION, 0, "Its name, without the parameters"},
    .of_frame = function_of,
    .show = show_function,
    .spell = spell_function,
};

static uint64_t module_of(const struct key_use *use, const struct frame *frame)
{
    (void)use;
    return id_or_address(frame->module, frame);
}

static struct cell show_module(const struct key_use *use, uint64_t raw)
{
    struct frame frame =
        raw & BY_ADDRESS ? frame_of_address(use, raw) : (struct frame){.module = (uint32_t)raw};
    return cell_text(frame_module_name(use->profile, &frame));
}

static void spell_module(const struct key_use *use, uint64_t raw, struct spellings *out)
{
    if (raw & BY_ADDRESS || !out->is_for_equality)
        return;
    const struct module_row *modules = profile_rows(use->profile, TABLE_MODULES);
    spell_path(use, modules[raw].path, "", out);
    const char *name = text_base_name(modules[raw].path), *extension = strstr(name, ".so");
    if (extension) {
        VEC_PUSH(&out->texts, arena_copy(use->arena, name, extension - name));
        VEC_PUSH(&out->texts, arena_copy(use->arena, name, extension - name + strlen(".so")));
    }
}

const struct key module_key = {
    .column = {"module", "Module", STYLE_TEXT, 0, "The executable or library, by name or path"},
    .flags = KEY_COARSE,
    .of_frame = module_of,
    .show = show_module,
    .spell = spell_module,
};

static const char *path_of_file(const struct key_use *use, uint64_t file)
{
    const struct file_row *files = profile_rows(use->profile, TABLE_FILES);
    return files[file].path;
}

static uint64_t file_of(const struct key_use *use, const struct frame *frame)
{
    (void)use;
    return frame->file;
}

static struct cell show_file(const struct key_use *use, uint64_t raw)
{
    return raw ? cell_text(path_of_file(use, raw)) : (struct cell){0};
}

static void spell_file(const struct key_use *use, uint64_t raw, struct spellings *out)
{
    spell_path(use, path_of_file(use, raw), "", out);
}

const struct key file_key = {
    .column = {"file", "File", STYLE_PATH, 0, "The source file, by name or path"},
    .flags = KEY_COARSE | KEY_POSITION,
    .of_frame = file_of,
    .show = show_file,
    .spell = spell_file,
};

static uint64_t line_of(const struct key_use *use, const struct frame *frame)
{
    (void)use;
    return id_map_pair(frame->file, frame->line);
}

static struct cell show_line(const struct key_use *use, uint64_t raw)
{
    (void)use;
    return (uint32_t)raw ? cell_integer((uint32_t)raw) : (struct cell){0};
}

static void spell_line(const struct key_use *use, uint64_t raw, struct spellings *out)
{
    if (!(uint32_t)raw)
        VEC_PUSH(&out->texts, "0");
    const char *suffix = arena_printf(use->arena, ":%" PRIu32, (uint32_t)raw);
    spell_path(use, path_of_file(use, raw >> 32), suffix, out);
}

const struct key line_key = {
    .column = {"line", "Line", STYLE_NUMBER, COLUMN_RISING,
               "The source line, as N or FILE:N; empty where unknown"},
    .flags = KEY_POSITION,
    .needs = "file",
    .of_frame = line_of,
    .show = show_line,
    .spell = spell_line,
};

static uint64_t address_of(const struct key_use *use, const struct frame *frame)
{
    (void)use;
    return frame->offset;
}

static struct cell show_address(const struct key_use *use, uint64_t raw)
{
    return cell_text(arena_printf(use->arena, "0x%" PRIx64, raw));
}

const struct key address_key = {
    .column = {"address", "Address", STYLE_NUMBER, COLUMN_RISING,
               "The instruction's address in its module, as objdump shows it"},
    .flags = KEY_POSITION,
    .needs = "module",
    .of_frame = address_of,
    .show = show_address,
};
