/* Growing arrays: any struct with `items`, `count` and `capacity`. Free `items` when done. */
#ifndef BASE_ARRAY_H
#define BASE_ARRAY_H

#include <stdbool.h>
#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define CLAMP(value, low, high) MIN(MAX(value, low), high)

/* -1, 0 or 1, for qsort. */
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

#define ARRAY(type)                                                                                \
    struct {                                                                                       \
        type *items; /* NOLINT(bugprone-macro-parentheses): a type */                              \
        size_t count, capacity;                                                                    \
    }

/* Both are false when memory runs out, and leave the array as it was. Otherwise it has items. */
/* NOLINTBEGIN(bugprone-sizeof-expression): the items may be pointers */
#define array_reserve(array, wanted)                                                               \
    array_make_room((array)->items != NULL, (void *)&(array)->items, &(array)->capacity, wanted,   \
                    sizeof *(array)->items)
/* NOLINTEND(bugprone-sizeof-expression) */
#define array_push(array, ...)                                                                     \
    (array_reserve(array, (array)->count + 1) &&                                                   \
     ((array)->items[(array)->count] = (__VA_ARGS__), ++(array)->count))

/* Into one that is empty. The file must include <string.h>. */
#define array_copy(to, from)                                                                       \
    ((from)->count == 0 ||                                                                         \
     (array_reserve(to, (from)->count) &&                                                          \
      memcpy((to)->items, (from)->items, ((to)->count = (from)->count) * sizeof *(from)->items)))

#define array_sort(array, compare)                                                                 \
    array_qsort((array)->items, (array)->count, sizeof *(array)->items, compare)

/* Binary search: sets `index` to the first from `low` for which `is_before`, an expression in
 * `index`, is false, or else to `high`. */
#define array_bisect(index, low, high, is_before)                                                  \
    for (size_t first_ = (low), end_ = (high);                                                     \
         (index) = first_ + (end_ - first_) / 2, first_ < end_;)                                   \
    (void)((is_before) ? (first_ = (index) + 1) : (end_ = (index)))

bool array_grow(void *items_address, size_t *capacity, size_t wanted, size_t item_size);

static inline bool array_make_room(bool has_items, void *items_address, size_t *capacity,
                                   size_t wanted, size_t item_size)
{
    return (has_items && wanted <= *capacity) ||
           array_grow(items_address, capacity, wanted, item_size);
}

/* qsort that accepts an empty array. */
void array_qsort(void *items, size_t count, size_t item_size,
                 int (*compare)(const void *, const void *));

#endif
