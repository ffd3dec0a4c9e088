/* The four functions that a compiler calls even in freestanding code. They are weak, so that the
 * firmware's own win; and their stores are volatile, or they would compile to calls of themselves.
 */
#include <stddef.h>
#include <stdint.h>

void *memcpy(void *to, const void *from, size_t size) __attribute__((weak));
void *memmove(void *to, const void *from, size_t size) __attribute__((weak, alias("memcpy")));
void *memset(void *to, int value, size_t size) __attribute__((weak));
int memcmp(const void *a, const void *b, size_t size) __attribute__((weak));

/* A profile shows this name for both, and it is the one that programs call most. */
void *memcpy(void *to, const void *from, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        const size_t at = (uintptr_t)to < (uintptr_t)from ? i : size - 1 - i;
        ((volatile uint8_t *)to)[at] = ((const uint8_t *)from)[at];
    }
    return to;
}

void *memset(void *to, int value, size_t size)
{
    for (size_t i = 0; i < size; i++)
        ((volatile uint8_t *)to)[i] = (uint8_t)value;
    return to;
}

int memcmp(const void *a, const void *b, size_t size)
{
    int difference = 0;
    for (size_t i = 0; i < size && !difference; i++)
        difference = ((const uint8_t *)a)[i] - ((const uint8_t *)b)[i];
    return difference;
}
