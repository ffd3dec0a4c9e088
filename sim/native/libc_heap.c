/* malloc and the related functions, on the node's own heap. What the C library has allocated by
 * itself, as for realpath(), may be freed or resized too. */
#include "sim/native/costs.h"
#include "sim/native/libc.h"
#include "sim/native/node.h"

#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <wchar.h>

#define HEAP_CYCLES 40

/* Charges for the call. A damaged heap halts the node, and a full host ends the run. */
static inline bool succeeded(enum heap_status status)
{
    node_charge(HEAP_CYCLES);
    if (status == HEAP_HOST_FULL)
        node_run_out_of_memory();
    if (status == HEAP_DAMAGED)
        node_crash("damaged heap: an overrun, a second free or a bad pointer");
    if (status == HEAP_FULL)
        errno = ENOMEM;
    return status == HEAP_OK;
}

static bool is_power_of_two(size_t number)
{
    return number && !(number & (number - 1));
}

static void *own_aligned_alloc(size_t alignment, size_t size)
{
    struct node *node = node_running();
    void *data = NULL;
    if (!node)
        return aligned_alloc(alignment, size);
    if (is_power_of_two(alignment))
        succeeded(heap_allocate(&node->heap, size, alignment, &data));
    else
        errno = EINVAL;
    return data;
}

static __attribute__((flatten)) void *own_malloc(size_t size)
{
    return node_running() ? own_aligned_alloc(HEAP_ALIGNMENT, size) : malloc(size);
}

static void *own_memalign(size_t alignment, size_t size)
{
    size_t power = HEAP_ALIGNMENT;
    while (power && power < alignment)
        power *= 2;
    return own_aligned_alloc(power, size);
}

static int own_posix_memalign(void **result, size_t alignment, size_t size)
{
    if (!is_power_of_two(alignment) || alignment < sizeof(void *))
        return EINVAL;
    void *data = own_aligned_alloc(alignment, size);
    if (data)
        *result = data;
    return data ? 0 : ENOMEM;
}

static void *own_valloc(size_t size)
{
    return own_aligned_alloc((size_t)getpagesize(), size);
}

static void *own_pvalloc(size_t size)
{
    return own_valloc(MAX(size, round_up(size, (size_t)getpagesize())));
}

/* SIZE_MAX on overflow, which no heap can supply. */
static size_t product(size_t count, size_t size)
{
    size_t bytes;
    return __builtin_mul_overflow(count, size, &bytes) ? SIZE_MAX : bytes;
}

static void *own_calloc(size_t count, size_t size)
{
    struct node *node = node_running();
    void *data = NULL;
    if (!node)
        return calloc(count, size);
    if (succeeded(heap_allocate_cleared(&node->heap, product(count, size), &data)))
        node_charge(cost_of_bytes(count * size));
    return data;
}

static __attribute__((flatten)) void own_free(void *data)
{
    if (!data || !heap_holds(data))
        free(data);
    else if (node_running())
        succeeded(heap_release(data));
}

static size_t own_malloc_usable_size(void *data)
{
    return heap_holds(data) ? heap_size_of(data) : malloc_usable_size(data);
}

/* Moves a block from the C library's heap to a node's, or the other way. */
static void *move(void *old, size_t size)
{
    void *data = own_malloc(size);
    if (data) {
        memcpy(data, old, MIN(size, own_malloc_usable_size(old)));
        node_charge(cost_of_bytes(size));
        own_free(old);
    }
    return data;
}

static void *own_realloc(void *old, size_t size)
{
    if (!old)
        return own_malloc(size);
    if (size == 0) {
        own_free(old);
        return NULL;
    }
    if (!node_running() || !heap_holds(old))
        return move(old, size);
    const size_t kept = MIN(size, heap_size_of(old));
    void *data = old;
    if (!succeeded(heap_resize(&node_running()->heap, size, &data)))
        return NULL;
    node_charge(data == old ? 0 : cost_of_bytes(kept));
    return data;
}

static void *own_reallocarray(void *old, size_t count, size_t size)
{
    return own_realloc(old, product(count, size));
}

static char *own_strndup(const char *text, size_t most)
{
    const size_t length = strnlen(text, most);
    char *copy = own_malloc(length + 1);
    node_charge(cost_of_text(length));
    if (copy)
        *(char *)mempcpy(copy, text, length) = '\0';
    return copy;
}

static char *own_strdup(const char *text)
{
    return own_strndup(text, strlen(text));
}

static wchar_t *own_wcsdup(const wchar_t *text)
{
    const size_t count = wcslen(text) + 1;
    wchar_t *copy = own_malloc(count * sizeof *copy);
    node_charge(cost_of_text(count));
    return copy ? wmemcpy(copy, text, count) : NULL;
}

/* Moves text that the C library has made into a block of the node's, which grows if it must. */
static ssize_t move_to_node_heap(char *text, ssize_t length, char **block, size_t *size)
{
    if (length < 0 && errno == ENOMEM && node_running())
        node_run_out_of_memory();
    if (length >= 0 && (!*block || *size <= (size_t)length)) {
        char *larger = own_realloc(*block, (size_t)length + 1);
        if (larger) {
            *block = larger;
            *size = (size_t)length + 1;
        } else {
            length = -1;
        }
    }
    if (length >= 0)
        memcpy(*block, text, (size_t)length + 1);
    free(text);
    return length;
}

static int own_vasprintf(char **result, const char *format, va_list arguments)
{
    char *text;
    const int length = vasprintf(&text, format, arguments);
    node_charge(cost_of_printing(length));
    *result = NULL;
    return (int)move_to_node_heap(length < 0 ? NULL : text, length, result, &(size_t){0});
}

static int own_asprintf(char **result, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const int length = own_vasprintf(result, format, arguments);
    va_end(arguments);
    return length;
}

static int own_vasprintf_chk(char **result, int level, const char *format, va_list arguments)
{
    (void)level;
    return own_vasprintf(result, format, arguments);
}

static int own_asprintf_chk(char **result, int level, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const int length = own_vasprintf_chk(result, level, format, arguments);
    va_end(arguments);
    return length;
}

static ssize_t own_getdelim(char **line, size_t *size, int delimiter, FILE *stream)
{
    const int saved_errno = errno;
    char *text = NULL;
    errno = 0; /* the end of the file sets none */
    ssize_t length = getdelim(&text, &(size_t){0}, delimiter, stream);
    node_charge(cost_of_stream((size_t)MAX(length, 0)));
    length = move_to_node_heap(text, length, line, size);
    errno = errno ? errno : saved_errno;
    return length;
}

static ssize_t own_getline(char **line, size_t *size, FILE *stream)
{
    return own_getdelim(line, size, '\n', stream);
}

const struct replacement libc_heap[] = {
    REPLACE(malloc, own_malloc),
    REPLACE(calloc, own_calloc),
    REPLACE(realloc, own_realloc),
    REPLACE(reallocarray, own_reallocarray),
    REPLACE(free, own_free),
    REPLACE(aligned_alloc, own_aligned_alloc),
    REPLACE(memalign, own_memalign),
    REPLACE(posix_memalign, own_posix_memalign),
    REPLACE(valloc, own_valloc),
    REPLACE(pvalloc, own_pvalloc),
    REPLACE(malloc_usable_size, own_malloc_usable_size),
    REPLACE(strdup, own_strdup),
    REPLACE(strndup, own_strndup),
    REPLACE(wcsdup, own_wcsdup),
    REPLACE(asprintf, own_asprintf),
    REPLACE(vasprintf, own_vasprintf),
    REPLACE(__asprintf_chk, own_asprintf_chk),
    REPLACE(__vasprintf_chk, own_vasprintf_chk),
    REPLACE(getline, own_getline),
    REPLACE(getdelim, own_getdelim),
    REPLACE(__getdelim, own_getdelim),
    {0},
};

static void *library_realloc(void *old, size_t size)
{
    return heap_holds(old) ? own_realloc(old, size) : realloc(old, size);
}

static void *library_reallocarray(void *old, size_t count, size_t size)
{
    return library_realloc(old, product(count, size));
}

/* The C library gets these too, since it may grow or free a node's block, as in argz_add(). */
const struct replacement libc_heap_for_libraries[] = {
    REPLACE(free, own_free),
    REPLACE(realloc, library_realloc),
    REPLACE(reallocarray, library_reallocarray),
    REPLACE(malloc_usable_size, own_malloc_usable_size),
    {0},
};
