#include "codes.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define OFFSET_MASK ((1U << VPMT_WINDOW_BITS) - 1)

/* After dlclose(), another module may have the same record and the same addresses. */
static uint64_t key_of(const struct link_map *module)
{
    uint64_t key = (uintptr_t)module ^ (uintptr_t)module->l_ld << 16;
    for (const char *at = module->l_name; *at; at++)
        key = (key ^ (uint8_t)*at) * 0x100000001B3U;
    return key;
}

/* The executable has no name, and the kernel's library no folder. */
static bool find_path(char *path, size_t room, const char *name)
{
    long length = 0;
    if (!*name)
        length = readlink("/proc/self/exe", path, room);
    else if (*name != '/' && strncmp(name, "linux-", strlen("linux-")) != 0 &&
             (length = syscall(SYS_getcwd, path, room)) > 0)
        path[length - 1] = '/';
    if (length < 0 || (size_t)length + strlen(name) >= room)
        return false;
    memcpy(path + length, name, strlen(name) + 1);
    return true;
}

static uint32_t room_left(const struct code_book *book)
{
    return book->first_module - book->windows->offset -
           book->windows->count * (uint32_t)sizeof(struct vpmt_window);
}

/* Its offset, or 0. It leaves room for a window. */
static uint32_t keep_module(struct code_book *book, const struct link_map *module)
{
    if (!find_path(book->path, sizeof book->path, module->l_name))
        return 0;
    struct vpmt_module file = {0};
    struct stat status;
    if (stat(book->path, &status) == 0)
        file = (struct vpmt_module){(uint32_t)status.st_size, (uint32_t)status.st_mtime};
    const size_t length = strlen(book->path) + 1, size = (sizeof file + length + 3) & ~(size_t)3;
    if (size + sizeof(struct vpmt_window) > room_left(book))
        return 0;
    book->first_module -= (uint32_t)size;
    memcpy(book->region + book->first_module, &file, sizeof file);
    memcpy(book->region + book->first_module + sizeof file, book->path, length);
    return book->first_module;
}

uint32_t code_of(struct code_book *book, const struct link_map *module, uintptr_t address)
{
    if (!module || address - module->l_addr > UINT32_MAX)
        return 0;
    const uint32_t linked = (uint32_t)(address - module->l_addr), count = book->windows->count;
    const uint64_t key = key_of(module);
    struct vpmt_window *windows = (struct vpmt_window *)(book->region + book->windows->offset);
    struct vpmt_window wanted = {0, linked & ~OFFSET_MASK};
    for (uint32_t i = 0; i < count && i < VPMT_MOST_WINDOWS; i++) {
        if (book->keys[i] != key)
            continue;
        if (windows[i].first == wanted.first)
            return (i + 1) << VPMT_WINDOW_BITS | (linked & OFFSET_MASK);
        wanted.module = windows[i].module;
    }
    if (count >= VPMT_MOST_WINDOWS || room_left(book) < sizeof wanted ||
        (!wanted.module && !(wanted.module = keep_module(book, module))))
        return 0;
    windows[count] = wanted;
    book->keys[count] = key;
    atomic_thread_fence(memory_order_release);
    book->windows->count = count + 1;
    return (count + 1) << VPMT_WINDOW_BITS | (linked & OFFSET_MASK);
}
