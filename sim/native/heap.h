/* A heap for each node. No two share a page, and each segment of one is followed by a gap, so that
 * an overrun stays with the node that made it. */
#ifndef SIM_NATIVE_HEAP_H
#define SIM_NATIVE_HEAP_H

#include "sim/arena.h"

#include <stdint.h>

#define HEAP_ALIGNMENT 16U

/* Where the heaps of one simulator get their memory. */
struct heap_pool {
    struct arena blocks;
    size_t guard_count;
    size_t kept_bytes; /* in large free blocks whose pages were not returned to the host */
    struct heap_pool *next;
};

/* Set the first two fields, and clear the rest. */
struct heap {
    struct heap_pool *pool;
    size_t limit, used; /* a block uses its size, rounded up to 8, and 8 more */
    char *next, *end;   /* of the part of the last segment that was never used */
    size_t extent;
    struct heap_block **free_lists; /* by class of size; NULL until the first block */
    bool has_refused;               /* a request, because of the limit */
};

enum heap_status {
    HEAP_OK,
    HEAP_FULL,
    HEAP_HOST_FULL,
    HEAP_DAMAGED, /* or the pointer is not that of a block in use */
};

void heap_pool_open(struct heap_pool *pool);
void heap_pool_close(struct heap_pool *pool);

/* Whether the address lies in any heap, or in a gap after one. */
bool heap_holds(const void *address);

/* `alignment` is a power of two. *data is set only on success. */
enum heap_status heap_allocate(struct heap *heap, size_t size, size_t alignment, void **data);
enum heap_status heap_allocate_cleared(struct heap *heap, size_t size, void **data);

/* For these, heap_holds(data) must be true. A block goes back to the heap that it came from. */
enum heap_status heap_resize(struct heap *heap, size_t size, void **data);
enum heap_status heap_release(void *data);
size_t heap_size_of(const void *data); /* 0 if it is damaged */

#endif
