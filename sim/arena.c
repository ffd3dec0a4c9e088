#include "sim/arena.h"

#include "sim/sanitizer.h"

#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

#define FIRST_CHUNK ((size_t)4 << 20)

static bool add_chunk(struct arena *arena, size_t size)
{
    if (!array_reserve(&arena->chunks, arena->chunks.count + 1))
        return false;
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        return false;
    madvise(memory, size, arena->is_small ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
    return array_push(&arena->chunks, (struct arena_chunk){memory, size, 0});
}

static void *take_from(struct arena_chunk *chunk, size_t size, size_t alignment)
{
    const size_t start = round_up(chunk->used, alignment);
    if (start > chunk->size || size > chunk->size - start)
        return NULL;
    chunk->used = start + size;
    return chunk->memory + start;
}

void *arena_take(struct arena *arena, size_t size, size_t alignment)
{
    const size_t count = arena->chunks.count;
    void *memory = count ? take_from(&arena->chunks.items[count - 1], size, alignment) : NULL;
    if (memory)
        return memory;
    /* Under a limit on address space, a smaller chunk may still fit. */
    for (size_t wanted = FIRST_CHUNK << MIN(count, 12); !add_chunk(arena, MAX(size, wanted));
         wanted /= 2)
        if (wanted <= MAX(size, FIRST_CHUNK))
            return NULL;
    return take_from(&arena->chunks.items[count], size, alignment);
}

bool arena_holds(const struct arena *arena, const void *address)
{
    for (size_t i = arena->chunks.count; i-- > 0;) {
        const struct arena_chunk *chunk = &arena->chunks.items[i];
        if ((uintptr_t)address - (uintptr_t)chunk->memory < chunk->used)
            return true;
    }
    return false;
}

void arena_free(struct arena *arena)
{
    for (size_t i = 0; i < arena->chunks.count; i++) {
        const struct arena_chunk *chunk = &arena->chunks.items[i];
        if (__asan_unpoison_memory_region) /* abandoned stacks are still poisoned */
            __asan_unpoison_memory_region(chunk->memory, chunk->used);
        munmap(chunk->memory, chunk->size);
    }
    free(arena->chunks.items);
    *arena = (struct arena){0};
}
