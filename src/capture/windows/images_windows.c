#include "capture/windows/images_windows.h"

#include <stdlib.h>
#include <string.h>

#include "base/cursor.h"
#include "base/hash.h"
#include "base/memory.h"
#include "base/units.h"
#include "capture/windows/remote_windows.h"

#include <psapi.h>

#define REFRESH_EVERY_NS (10 * NS_PER_MS)

/* Positions are in words, of the process's own width. winternl.h states the 64-bit ones. */
enum {
    PEB_LOADER_AT = 3,
    ENTRY_BASE_AT = 6,
    ENTRY_SIZE_AT = 8,
    ENTRY_PATH_AT = 9,
    ENTRY_STAMP_AT_64 = 16,
    ENTRY_STAMP_AT_32 = 17,
    ENTRY_WORDS = 18,

    LOADER_LIST_BYTES_IN = 8, /* And one word. */
    IMAGE_LIMIT = 8192,
};

struct entry {
    uint64_t next_vaddr;
    struct image image;
};

static size_t word_bytes(const struct images *images)
{
    return images->is_32_bit ? 4 : 8;
}

static uint64_t read_word(const struct images *images, uint64_t vaddr)
{
    uint64_t word = 0;
    return remote_read(images->process, vaddr, &word, word_bytes(images)) ? word : 0;
}

static uint64_t word_at(const struct images *images, struct cursor *in, size_t position)
{
    cursor_seek(in, position * word_bytes(images));
    return cursor_uint(in, word_bytes(images));
}

/* A 32-bit process that asks for one folder is given the other. */
static char *real_path(const struct images *images, const wchar_t *stated)
{
    static const char asked[] = ":\\Windows\\System32\\", given[] = ":\\Windows\\SysWOW64\\";
    struct text path = {0};
    os_append_wide_path(&path, stated);
    if (images->is_32_bit && path.length && _strnicmp(path.data + 1, asked, strlen(asked)) == 0)
        memcpy(path.data + 1, given, strlen(given));
    return path.data;
}

/* The caller owns the path. */
static bool read_entry(const struct images *images, uint64_t vaddr, struct entry *out)
{
    uint8_t bytes[ENTRY_WORDS * sizeof(uint64_t)];
    struct cursor in = cursor_over((struct bytes){bytes, ENTRY_WORDS * word_bytes(images)});
    if (!remote_read(images->process, vaddr, bytes, in.size_bytes))
        return false;
    uint16_t path_bytes = (uint16_t)word_at(images, &in, ENTRY_PATH_AT);
    CLEANUP(memory_cleanup) wchar_t *path = memory_alloc(path_bytes / 2U + 2, sizeof *path);
    if (!path_bytes ||
        !remote_read(images->process, word_at(images, &in, ENTRY_PATH_AT + 1), path, path_bytes))
        return false;
    *out = (struct entry){word_at(images, &in, 0),
                          {.start_vaddr = word_at(images, &in, ENTRY_BASE_AT),
                           .size_bytes = (uint32_t)word_at(images, &in, ENTRY_SIZE_AT),
                           .path = real_path(images, path)}};
    uint32_t stamp =
        (uint32_t)word_at(images, &in, images->is_32_bit ? ENTRY_STAMP_AT_32 : ENTRY_STAMP_AT_64);
    uint64_t facts[] = {out->image.start_vaddr, out->image.size_bytes, stamp,
                        word_at(images, &in, ENTRY_BASE_AT + 1), hash_bytes(path, path_bytes)};
    out->image.signature = hash_bytes(facts, sizeof facts);
    return true;
}

static void forget(struct images *images, size_t index)
{
    free(images->all.items[index].path);
    images->all.items[index] = images->all.items[--images->all.count];
}

/* Takes the path. What lay at its addresses is gone. */
static void learn(struct images *images, struct image image)
{
    for (size_t i = images->all.count; i-- > 0;) {
        const struct image *old = &images->all.items[i];
        if (image.path && old->signature == image.signature) {
            free(image.path);
            return;
        }
        if (old->start_vaddr < image.start_vaddr + image.size_bytes &&
            image.start_vaddr < old->start_vaddr + old->size_bytes)
            forget(images, i);
    }
    VEC_PUSH(&images->all, image);
    images->has_news = true;
}

/* A process runs it before there is any list. It is at the same place in all of them. */
static void learn_ntdll(struct images *images)
{
    HMODULE ntdll = GetModuleHandleW(L"ntdll.dll");
    MODULEINFO facts = {0};
    wchar_t wide[MAX_PATH] = L"";
    GetModuleInformation(GetCurrentProcess(), ntdll, &facts, sizeof facts);
    GetModuleFileNameW(ntdll, wide, MAX_PATH);
    struct text path = {0};
    os_append_wide_path(&path, wide);
    learn(images, (struct image){(uintptr_t)ntdll, facts.SizeOfImage, .path = path.data});
}

bool images_open(HANDLE process, struct images *out)
{
    out->process = process;
    out->peb_vaddr = remote_peb_vaddr(process, &out->is_32_bit);
    if (out->peb_vaddr)
        learn_ntdll(out);
    return out->peb_vaddr;
}

void images_release(struct images *images)
{
    VEC_EACH(image, &images->all)
        free(image->path);
    vec_release(&images->all);
}

/* False if another thread was changing the list. */
static bool read_list(struct images *images)
{
    uint64_t vaddr = read_word(images, images->head_vaddr);
    struct entry entry;
    for (int i = 0; vaddr != images->head_vaddr; i++, vaddr = entry.next_vaddr) {
        if (i == IMAGE_LIMIT || !read_entry(images, vaddr, &entry))
            return false;
        if (i == 0)
            images->program_vaddr = entry.image.start_vaddr;
        images->has_own_libraries |=
            i > 0 && !text_contains_ignoring_case(entry.image.path, ":\\Windows\\");
        learn(images, entry.image);
    }
    return true;
}

void images_refresh(struct images *images)
{
    size_t word = word_bytes(images);
    if (!images->head_vaddr) {
        uint64_t loader_vaddr = read_word(images, images->peb_vaddr + PEB_LOADER_AT * word);
        images->head_vaddr = loader_vaddr ? loader_vaddr + LOADER_LIST_BYTES_IN + word : 0;
    }
    uint64_t last_vaddr = images->head_vaddr ? read_word(images, images->head_vaddr + word) : 0;
    struct entry last;
    if (last_vaddr == images->head_vaddr || !read_entry(images, last_vaddr, &last))
        return;
    free(last.image.path);
    if (last.image.signature != images->last_signature)
        images->last_signature = read_list(images) ? last.image.signature : 0;
}

void images_refresh_for(struct images *images, uint64_t pc_vaddr, uint64_t now_ns)
{
    const struct image *image = images_find(images, pc_vaddr);
    bool is_in_program = image && image->start_vaddr == images->program_vaddr;
    if (is_in_program && !images->has_own_libraries &&
        now_ns - images->refreshed_ns < REFRESH_EVERY_NS)
        return;
    images->refreshed_ns = now_ns;
    images_refresh(images);
}

const struct image *images_find(const struct images *images, uint64_t vaddr)
{
    VEC_EACH(image, &images->all) {
        if (vaddr - image->start_vaddr < image->size_bytes)
            return image;
    }
    return NULL;
}

void images_explore(struct images *images, uint64_t vaddr)
{
    MEMORY_BASIC_INFORMATION region;
    if (!VirtualQueryEx(images->process, (const void *)vaddr, &region, sizeof region) ||
        region.State != MEM_COMMIT)
        return;
    uint64_t start_vaddr = (uintptr_t)region.AllocationBase;
    if (region.Type == MEM_IMAGE) /* It came and was missed while a later one stayed the last. */
        images->last_signature = 0;
    else
        learn(images,
              (struct image){start_vaddr,
                             (uintptr_t)region.BaseAddress + region.RegionSize - start_vaddr,
                             .path = NULL});
}

/* A file that is overwritten between two loads keeps its number, but not its time. */
static uint64_t version_of(const struct os_file_info *file)
{
    return file->device + file->modified_ns;
}

bool images_is_file_of(const struct capture_map *map, const struct os_file_info *file)
{
    return map->inode == file->inode && map->device == version_of(file);
}

void images_announce(struct images *images, const struct capture_event *like,
                     const struct capture_sink *sink)
{
    if (!images->has_news)
        return;
    images->has_news = false;
    VEC_EACH(image, &images->all) {
        if (image->is_announced)
            continue;
        image->is_announced = true;
        struct os_file_info file = {0};
        if (image->path)
            os_file_info(image->path, &file);
        struct capture_map map = {.kind = image->path ? CAPTURE_MAP_FILE : CAPTURE_MAP_ANONYMOUS,
                                  .start_vaddr = image->start_vaddr,
                                  .size_bytes = image->size_bytes,
                                  .device = version_of(&file),
                                  .inode = file.inode,
                                  .path = image->path ? image->path : ""};
        capture_emit(sink, &(struct capture_event){CAPTURE_MAP, like->pid, like->tid, like->time_ns,
                                                   .map = map});
    }
}
