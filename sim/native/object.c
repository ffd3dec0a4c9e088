#include "sim/native/object.h"

#include "base/file.h"
#include "base/output.h"

#include <string.h>

const ElfW(Phdr) * object_segment(const void *start, ElfW(Word) type, ElfW(Word) flags)
{
    const ElfW(Ehdr) *header = start;
    const ElfW(Phdr) *segments = (const void *)((const char *)start + header->e_phoff);
    for (size_t i = 0; i < header->e_phnum; i++)
        if (segments[i].p_type == type && (segments[i].p_flags & flags) == flags)
            return &segments[i];
    return NULL;
}

size_t object_number(const struct link_map *object, ElfW(Sxword) tag)
{
    for (const ElfW(Dyn) *entry = object->l_ld; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

/* The loader has added the base to some entries, and not to others. */
void *object_address(const struct link_map *object, ElfW(Sxword) tag)
{
    const size_t value = object_number(object, tag);
    return (void *)(value && value < object->l_addr ? object->l_addr + value : value);
}

/* A file that is not for this host is left alone, for the loader to report. */
static void hide_entries(struct buffer *file)
{
    if (file->size < sizeof(ElfW(Ehdr)) || memcmp(file->data, ELFMAG, SELFMAG) != 0 ||
        file->data[EI_CLASS] != ELFCLASS64)
        return;
    const ElfW(Phdr) *dynamic = object_segment(file->data, PT_DYNAMIC, 0);
    ElfW(Dyn) *entry = dynamic ? (void *)(file->data + dynamic->p_offset) : NULL;
    for (; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_INIT_ARRAY || entry->d_tag == DT_FINI_ARRAY)
            entry->d_tag = entry->d_tag == DT_INIT_ARRAY ? OBJECT_CONSTRUCTORS : OBJECT_DESTRUCTORS;
}

bool object_defer_constructors(const char *path, struct error *error)
{
    struct buffer file = {0};
    bool ok = file_read(path, SIZE_MAX / 2, &file, error);
    if (ok) {
        hide_entries(&file);
        ok = output_write_file(path, file.data, file.size, error);
    }
    buffer_free(&file);
    return ok;
}
