/* Blocks come in classes of size, four to each doubling, with a list of the free ones in each. They
 * are never joined: the limit counts only what is in use, and untouched memory costs nothing. */
#include "sim/native/heap.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#define SIZE_BITS 42
#define CHECK_SHIFT (SIZE_BITS + 2)
#define CLASSES (4 * SIZE_BITS)
#define FIRST_SEGMENT ((size_t)64 << 10)
#define LONGEST_SEGMENT ((size_t)64 << 20) /* unless it holds a single block */
#define GAP ((size_t)64 << 10)
#define LARGE_BLOCK ((size_t)128 << 10)
#define MOST_KEPT_BYTES ((size_t)64 << 20)

/* Each costs two mappings. Stacks and images take up to 53,248 of the 65,530 that Linux allows. */
#define MOST_GUARDS 4096U

enum state {
    IN_USE,
    ALIGNED, /* only a header, `size` bytes into the data of the real block */
    FREE,
    CLEARED, /* free, and all zeros after the link */
};

struct heap_block {
    struct heap *heap;
    uint64_t label;            /* its state, then its size, then a check on the whole header */
    struct heap_block *link[]; /* the data; in a free block, its first word leads to the next */
};

/* Global, because a block may be freed while no node is running, with only its address to go by. */
static struct heap_pool *pools;

void heap_pool_open(struct heap_pool *pool)
{
    *pool = (struct heap_pool){.next = pools};
    pools = pool;
}

void heap_pool_close(struct heap_pool *pool)
{
    struct heap_pool **link = &pools;
    while (*link != pool)
        link = &(*link)->next;
    *link = pool->next;
    arena_free(&pool->blocks);
}

bool heap_holds(const void *address)
{
    for (const struct heap_pool *pool = pools; pool; pool = pool->next)
        if (arena_holds(&pool->blocks, address))
            return true;
    return false;
}

struct size_class {
    size_t number, bytes; /* with the header */
};

static struct size_class class_of(size_t size)
{
    const size_t last = sizeof(struct heap_block) + MAX(size, sizeof(void *)) - 1;
    const size_t shift = 61 - (size_t)__builtin_clzl(last | 4 * HEAP_ALIGNMENT);
    return (struct size_class){4 * (shift - 4) + (last >> shift), ((last >> shift) + 1) << shift};
}

static size_t share_of(size_t size)
{
    return round_up(size, 8) + 8;
}

static uint64_t label_for(const struct heap_block *block, const struct heap *heap, uint64_t content)
{
    const uint64_t sum = (uintptr_t)block + (uintptr_t)heap + content + 1;
    return content | sum * 0x9E3779B97F4A7C15U >> CHECK_SHIFT << CHECK_SHIFT;
}

static void label(struct heap_block *block, struct heap *heap, size_t size, enum state state)
{
    block->heap = heap;
    block->label = label_for(block, heap, size << 2 | state);
}

static uint64_t content_of(const struct heap_block *block)
{
    return block->label & (((uint64_t)1 << CHECK_SHIFT) - 1);
}

static size_t size_of(const struct heap_block *block)
{
    return content_of(block) >> 2;
}

static enum state state_of(const struct heap_block *block)
{
    return block->label & 3;
}

static bool is_intact(const struct heap_block *block)
{
    return block->heap && block->label == label_for(block, block->heap, content_of(block));
}

/* NULL unless the data is that of a block in use. */
static inline struct heap_block *block_of(const void *data)
{
    struct heap_block *block = (struct heap_block *)data - 1;
    if ((uintptr_t)data % HEAP_ALIGNMENT || !is_intact(block))
        return NULL;
    if (state_of(block) == IN_USE)
        return block;
    if (state_of(block) != ALIGNED)
        return NULL;
    block = (struct heap_block *)((char *)block - size_of(block));
    return is_intact(block) && state_of(block) == IN_USE ? block : NULL;
}

/* The kernel would overcommit even this much, and kill the simulator once it was used. */
static bool exceeds_host(size_t bytes)
{
    struct sysinfo host;
    return bytes > LONGEST_SEGMENT && sysinfo(&host) == 0 &&
           bytes / host.mem_unit > host.totalram + host.totalswap;
}

static __attribute__((noinline)) bool add_segment(struct heap *heap, size_t bytes)
{
    struct heap_pool *pool = heap->pool;
    const size_t page = (size_t)getpagesize();
    const size_t lists = heap->free_lists ? 0 : CLASSES * sizeof(void *);
    const size_t size =
        odd_pages(MAX(lists + bytes, CLAMP(heap->extent, FIRST_SEGMENT, LONGEST_SEGMENT)), page);
    char *segment = exceeds_host(size) ? NULL : arena_take(&pool->blocks, size + GAP, page);
    if (!segment)
        return false;
    if (pool->guard_count++ < MOST_GUARDS)
        mprotect(segment + size, GAP, PROT_NONE);
    if (lists) /* the free lists come first, where no overrun reaches them */
        heap->free_lists = (struct heap_block **)segment;
    heap->next = segment + lists;
    heap->end = segment + size;
    heap->extent += size;
    return true;
}

static bool has_room(struct heap *heap, size_t size, size_t freed)
{
    if (size <= heap->limit && heap->used - freed + share_of(size) <= heap->limit)
        return true;
    heap->has_refused = true;
    return false;
}

/* A free block if there is one, and else a new one. */
static inline enum heap_status take(struct heap *heap, size_t size, void **data, bool *is_clear)
{
    const struct size_class class = class_of(size);
    struct heap_block *block = heap->free_lists ? heap->free_lists[class.number] : NULL;
    if (block) {
        if (!is_intact(block) || block->heap != heap || state_of(block) < FREE)
            return HEAP_DAMAGED;
        heap->free_lists[class.number] = block->link[0];
        block->link[0] = NULL;
        *is_clear = state_of(block) == CLEARED;
        if (class.bytes >= LARGE_BLOCK && !*is_clear)
            heap->pool->kept_bytes -= class.bytes;
    } else {
        if (class.bytes > (uintptr_t)heap->end - (uintptr_t)heap->next &&
            !add_segment(heap, class.bytes))
            return HEAP_HOST_FULL;
        block = (struct heap_block *)heap->next;
        heap->next += class.bytes;
        *is_clear = class.bytes >= LARGE_BLOCK; /* an overrun may have reached a small one */
    }
    label(block, heap, size, IN_USE);
    heap->used += share_of(size);
    *data = block->link;
    return HEAP_OK;
}

enum heap_status heap_allocate(struct heap *heap, size_t size, size_t alignment, void **data)
{
    const size_t padded = size + MAX(alignment, HEAP_ALIGNMENT) - HEAP_ALIGNMENT;
    if (!has_room(heap, MAX(size, padded), 0))
        return HEAP_FULL;
    const enum heap_status status = take(heap, padded, data, &(bool){false});
    const size_t skipped = status == HEAP_OK ? -(uintptr_t)*data & (alignment - 1) : 0;
    if (skipped) {
        *data = (char *)*data + skipped;
        label((struct heap_block *)*data - 1, heap, skipped, ALIGNED);
    }
    return status;
}

enum heap_status heap_allocate_cleared(struct heap *heap, size_t size, void **data)
{
    bool is_clear = false;
    const enum heap_status status =
        has_room(heap, size, 0) ? take(heap, size, data, &is_clear) : HEAP_FULL;
    if (status == HEAP_OK && !is_clear)
        memset(*data, 0, size);
    return status;
}

/* Whole pages go back to the host, which clears them. */
static __attribute__((noinline)) void clear_large(char *start, char *end)
{
    const size_t page = (size_t)getpagesize();
    char *first = start + (-(uintptr_t)start & (page - 1)), *last = end - (uintptr_t)end % page;
    if (madvise(first, (size_t)(last - first), MADV_DONTNEED) != 0)
        last = first;
    memset(start, 0, (size_t)(first - start));
    memset(last, 0, (size_t)(end - last));
}

enum heap_status heap_release(void *data)
{
    struct heap_block *block = block_of(data);
    if (!block)
        return HEAP_DAMAGED;
    struct heap *heap = block->heap;
    struct heap_pool *pool = heap->pool;
    const struct size_class class = class_of(size_of(block));
    enum state state = FREE;
    if (class.bytes >= LARGE_BLOCK && pool->kept_bytes + class.bytes > MOST_KEPT_BYTES) {
        clear_large((char *)block->link, (char *)block + class.bytes);
        state = CLEARED;
    } else if (class.bytes >= LARGE_BLOCK) {
        pool->kept_bytes += class.bytes;
    }
    heap->used -= share_of(size_of(block));
    label(block, heap, size_of(block), state);
    block->link[0] = heap->free_lists[class.number];
    heap->free_lists[class.number] = block;
    return HEAP_OK;
}

size_t heap_size_of(const void *data)
{
    const struct heap_block *block = block_of(data);
    return block ? size_of(block) - (size_t)((const char *)data - (const char *)block->link) : 0;
}

enum heap_status heap_resize(struct heap *heap, size_t size, void **data)
{
    void *old = *data;
    struct heap_block *block = block_of(old);
    if (!block)
        return HEAP_DAMAGED;
    if (!has_room(heap, size, block->heap == heap ? share_of(size_of(block)) : 0))
        return HEAP_FULL;
    if (block->heap == heap && old == block->link &&
        class_of(size).number == class_of(size_of(block)).number) {
        heap->used += share_of(size) - share_of(size_of(block));
        label(block, heap, size, IN_USE);
        return HEAP_OK;
    }
    const enum heap_status status = take(heap, size, data, &(bool){false});
    if (status != HEAP_OK)
        return status;
    memcpy(*data, old, MIN(size, heap_size_of(old)));
    return heap_release(old);
}
