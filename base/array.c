#include "base/array.h"

#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define LARGE_ARRAY_BYTES ((size_t)8 << 20)

/* Filling a large array is mostly page faults. The advice covers malloc's whole mapping, since
 * mremap() cannot move one that is split. */
static void prefer_huge_pages(char *items, size_t size)
{
    const size_t into_page = (uintptr_t)items % (size_t)getpagesize();
    if (size >= LARGE_ARRAY_BYTES)
        madvise(items - into_page, into_page + malloc_usable_size(items), MADV_HUGEPAGE);
}

bool array_grow(void *items_address, size_t *capacity, size_t wanted, size_t item_size)
{
    if (wanted > SIZE_MAX / 2 / item_size)
        return false;
    const size_t grown = MAX(MAX(wanted, 1), *capacity * 2);
    void *items;
    memcpy(&items, items_address, sizeof items);
    items = realloc(items, grown * item_size);
    if (!items)
        return false;
    prefer_huge_pages(items, grown * item_size);
    memcpy(items_address, &items, sizeof items);
    *capacity = grown;
    return true;
}

void array_qsort(void *items, size_t count, size_t item_size,
                 int (*compare)(const void *, const void *))
{
    if (count > 1)
        qsort(items, count, item_size, compare);
}
