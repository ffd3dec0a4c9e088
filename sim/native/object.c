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

static ElfW(Dyn) * find_entry(ElfW(Dyn) * entry, ElfW(Sxword) tag)
{
    while (entry->d_tag != tag && entry->d_tag != DT_NULL)
        entry++;
    return entry->d_tag == tag ? entry : NULL;
}

size_t object_number(const struct link_map *object, ElfW(Sxword) tag)
{
    const ElfW(Dyn) *entry = find_entry(object->l_ld, tag);
    return entry ? entry->d_un.d_val : 0;
}

/* The loader has added the base to some entries, and not to others. */
void *object_address(const struct link_map *object, ElfW(Sxword) tag)
{
    const size_t value = object_number(object, tag);
    return (void *)(value && value < object->l_addr ? object->l_addr + value : value);
}

/* A file that is not for this host is left alone, for the loader to report. */
static void hide_entry(struct buffer *file, ElfW(Sxword) tag, ElfW(Sxword) new_tag)
{
    if (file->size < sizeof(ElfW(Ehdr)) || memcmp(file->data, ELFMAG, SELFMAG) != 0 ||
        file->data[EI_CLASS] != ELFCLASS64)
        return;
    const ElfW(Phdr) *dynamic = object_segment(file->data, PT_DYNAMIC, 0);
    ElfW(Dyn) *entry = dynamic ? find_entry((void *)(file->data + dynamic->p_offset), tag) : NULL;
    if (entry)
        entry->d_tag = new_tag;
}

bool object_defer_constructors(const char *path, struct error *error)
{
    struct buffer file = {0};
    bool ok = file_read(path, SIZE_MAX / 2, &file, error);
    if (ok) {
        hide_entry(&file, DT_INIT_ARRAY, OBJECT_CONSTRUCTORS);
        hide_entry(&file, DT_FINI_ARRAY, OBJECT_DESTRUCTORS);
        ok = output_write_file(path, file.data, file.size, error);
    }
    buffer_free(&file);
    return ok;
}
