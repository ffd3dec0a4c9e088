/* The calls whose cost follows their work. Each row makes a function that calls the library's and
 * then charges the node. A cost is in cycles, of the arguments a to f and the result r. */
#include "sim/native/costs.h"
#include "sim/native/libc.h"
#include "sim/native/node.h"

#include <ctype.h>
#include <string.h>
#include <wchar.h>

/* An integer or a pointer, which travel in the same registers. An int has no upper half. */
typedef uintptr_t word;

#define ALL SIZE_MAX

static size_t length(word text)
{
    return strlen((const char *)text);
}

static size_t length_up_to(word text, size_t most)
{
    return strnlen((const char *)text, most);
}

static size_t wide_length(word text)
{
    return wcslen((const wchar_t *)text);
}

/* How far a search went through the text. */
static size_t searched(word text, word found)
{
    return found ? found - text : length(text);
}

static size_t same_bytes(word a, word b, size_t size)
{
    size_t count = 0;
    while (count + 8 <= size && memcmp((const char *)a + count, (const char *)b + count, 8) == 0)
        count += 8;
    return count;
}

static uint64_t comparing(word a, word b, size_t most, word order)
{
    const char *x = (const char *)a, *y = (const char *)b;
    if ((int)order == 0)
        return cost_of_text(strnlen(x, most));
    size_t count = 0;
    while (x[count] == y[count]) /* they differ somewhere */
        count++;
    return cost_of_text(count);
}

static uint64_t comparing_any_case(word a, word b, size_t most)
{
    const unsigned char *x = (const void *)a, *y = (const void *)b;
    size_t count = 0;
    while (count < most && x[count] && tolower(x[count]) == tolower(y[count]))
        count++;
    return cost_of_text(2 * count);
}

/* `end` is where the call was told to store the end of the number, or 0. */
static uint64_t parsing(word text, word end, uint64_t digit_cycles)
{
    const char *start = (const char *)text, *at = end ? *(const char **)end : start;
    while (!end && isspace((unsigned char)*at))
        at++;
    while (!end && (isxdigit((unsigned char)*at) || (*at && strchr("+-.xXpP", *at))))
        at++;
    return digit_cycles * (2 + strnlen(start, (size_t)(at - start)));
}

static uint64_t scanning(word items, size_t letters)
{
    return 100 + 200 * (uint64_t)MAX((int)items, 0) + cost_of_text(letters);
}

static uint64_t halvings(size_t count)
{
    return count > 1 ? 64 - (uint64_t)__builtin_clzl(count - 1) : 0;
}

/* The comparison function is node code, so its blocks are counted separately. */
static uint64_t sorting(size_t count, size_t size)
{
    return count * halvings(count) * (8 + cost_of_bytes(size));
}

/* clang-format off */

/* Also the _FORTIFY_SOURCE variant, whose first arguments are the same. */
#define CHECKED(X, name, cost) X(word, name, cost) X(word, __##name##_chk, cost)
#define UNLOCKED(X, name, cost) X(word, name, cost) X(word, name##_unlocked, cost)
#define C23(X, name, cost) X(word, name, cost) X(word, __isoc23_##name, cost)

#define CALLS(X) \
    CHECKED(X, memcpy, cost_of_bytes(c)) \
    CHECKED(X, mempcpy, cost_of_bytes(c)) \
    CHECKED(X, memmove, cost_of_bytes(c)) \
    CHECKED(X, memset, cost_of_bytes(c)) \
    CHECKED(X, explicit_bzero, cost_of_bytes(b)) \
    X(word, bzero, cost_of_bytes(b)) \
    X(word, bcopy, cost_of_bytes(c)) \
    X(word, swab, cost_of_text((size_t)MAX((ssize_t)c, 0))) \
    X(word, memcmp, cost_of_bytes((int)r ? same_bytes(a, b, c) : c)) \
    X(word, bcmp, cost_of_bytes((int)r ? same_bytes(a, b, c) : c)) \
    X(word, memchr, cost_of_text(r ? r - a : c)) \
    X(word, memrchr, cost_of_text(r ? a + c - r : c)) \
    X(word, rawmemchr, cost_of_text(r - a)) \
    X(word, memccpy, cost_of_text(r ? r - a : d)) \
    X(word, memmem, cost_of_text(r ? r - a + d : b)) \
    \
    X(word, strlen, cost_of_text(r)) \
    X(word, strnlen, cost_of_text(r)) \
    CHECKED(X, strcpy, cost_of_text(length(a))) \
    CHECKED(X, stpcpy, cost_of_text(r - a)) \
    CHECKED(X, strncpy, cost_of_text(c)) \
    CHECKED(X, stpncpy, cost_of_text(c)) \
    CHECKED(X, strlcpy, cost_of_text(r)) \
    CHECKED(X, strcat, cost_of_text(length(a))) \
    CHECKED(X, strncat, cost_of_text(length(a))) \
    CHECKED(X, strlcat, cost_of_text(r)) \
    X(word, strxfrm, cost_of_text(r)) \
    X(word, strcmp, comparing(a, b, ALL, r)) \
    X(word, strcoll, comparing(a, b, ALL, r)) \
    X(word, strverscmp, comparing(a, b, ALL, r)) \
    X(word, strncmp, comparing(a, b, c, r)) \
    X(word, strcasecmp, comparing_any_case(a, b, ALL)) \
    X(word, strncasecmp, comparing_any_case(a, b, c)) \
    X(word, strchr, cost_of_text(searched(a, r))) \
    X(word, index, cost_of_text(searched(a, r))) \
    X(word, strchrnul, cost_of_text(r - a)) \
    X(word, strrchr, cost_of_text(length(a))) \
    X(word, rindex, cost_of_text(length(a))) \
    X(word, strpbrk, cost_of_text(searched(a, r) + length(b))) \
    X(word, strstr, cost_of_text(searched(a, r) + length(b))) \
    X(word, strcasestr, cost_of_text(2 * (searched(a, r) + length(b)))) \
    X(word, strspn, cost_of_text(r + length(b))) \
    X(word, strcspn, cost_of_text(r + length(b))) \
    X(word, strsep, cost_of_text(r ? length(r) : 0)) \
    X(word, strtok_r, cost_of_text(r ? length(r) : 0)) \
    \
    CHECKED(X, wmemcpy, cost_of_text(c)) \
    CHECKED(X, wmemmove, cost_of_text(c)) \
    CHECKED(X, wmemset, cost_of_text(c)) \
    X(word, wmemcmp, cost_of_text(c)) \
    X(word, wmemchr, cost_of_text(r ? (r - a) / sizeof(wchar_t) : c)) \
    X(word, wcscmp, cost_of_text(MIN(wide_length(a), wide_length(b)))) \
    X(word, wcschr, cost_of_text(r ? (r - a) / sizeof(wchar_t) : wide_length(a))) \
    X(word, wcslen, cost_of_text(r)) \
    CHECKED(X, wcscpy, cost_of_text(wide_length(a))) \
    CHECKED(X, wcsncpy, cost_of_text(c)) \
    CHECKED(X, wcscat, cost_of_text(wide_length(a))) \
    \
    X(word, qsort, sorting(b, c)) \
    X(word, qsort_r, sorting(b, c)) \
    X(word, bsearch, 8 * halvings(c + 1)) \
    \
    X(word, atoi, parsing(a, 0, 8)) \
    X(word, atol, parsing(a, 0, 8)) \
    X(word, atoll, parsing(a, 0, 8)) \
    C23(X, strtol, parsing(a, b, 8)) \
    C23(X, strtoll, parsing(a, b, 8)) \
    C23(X, strtoul, parsing(a, b, 8)) \
    C23(X, strtoull, parsing(a, b, 8)) \
    C23(X, strtoimax, parsing(a, b, 8)) \
    C23(X, strtoumax, parsing(a, b, 8)) \
    X(double, atof, parsing(a, 0, 40)) \
    X(float, strtof, parsing(a, b, 40)) \
    X(double, strtod, parsing(a, b, 40)) \
    X(long double, strtold, parsing(a, b, 40)) \
    X(word, strftime, cost_of_printing((int)r)) \
    \
    X(word, puts, cost_of_stream(length(a))) \
    UNLOCKED(X, fputs, cost_of_stream(length(a))) \
    UNLOCKED(X, fwrite, cost_of_stream(r * b)) \
    UNLOCKED(X, fread, cost_of_stream(r * b)) \
    UNLOCKED(X, fgets, cost_of_stream(r ? length_up_to(r, (unsigned)b) : 0)) \
    X(word, __fread_chk, cost_of_stream(r * c)) \
    X(word, __fread_unlocked_chk, cost_of_stream(r * c)) \
    X(word, __fgets_chk, cost_of_stream(r ? length_up_to(r, b) : 0)) \
    X(word, __fgets_unlocked_chk, cost_of_stream(r ? length_up_to(r, b) : 0))

/* A function that ends in "...", its twin that takes a va_list, and how many arguments come first. */
#define PRINTS(X, name, count, checked_count) \
    X(name, v##name, count, cost_of_printing((int)r)) \
    X(__##name##_chk, __v##name##_chk, checked_count, cost_of_printing((int)r))
#define SCANS(X, name, count, letters) \
    X(name, v##name, count, scanning(r, letters)) \
    X(__isoc99_##name, __isoc99_v##name, count, scanning(r, letters)) \
    X(__isoc23_##name, __isoc23_v##name, count, scanning(r, letters))

#define FORMATTED_CALLS(X) \
    PRINTS(X, printf, 1, 2) \
    PRINTS(X, fprintf, 2, 3) \
    PRINTS(X, dprintf, 2, 3) \
    PRINTS(X, sprintf, 2, 4) \
    PRINTS(X, snprintf, 3, 5) \
    PRINTS(X, swprintf, 3, 5) \
    SCANS(X, scanf, 1, 0) \
    SCANS(X, fscanf, 2, 0) \
    SCANS(X, sscanf, 2, length(a))

#define FIRST_1(type) type a
#define FIRST_2(type) FIRST_1(type), type b
#define FIRST_3(type) FIRST_2(type), type c
#define FIRST_4(type) FIRST_3(type), type d
#define FIRST_5(type) FIRST_4(type), type e
#define FIRST_6(type) FIRST_5(type), type f
#define LAST_1 a
#define LAST_2 b
#define LAST_3 c
#define LAST_4 d
#define LAST_5 e

#define DEFINE(result, name, cost) \
    static result (*original_##name)(FIRST_6(word)); \
    static result costed_##name(FIRST_6(word)) \
    { \
        const result r = original_##name(FIRST_6()); \
        node_charge(COST_OF_A_CALL + (cost)); \
        return r; \
    }

#define DEFINE_FORMATTED(name, twin, count, cost) \
    static word (*original_##twin)(FIRST_##count(word), va_list); \
    static word costed_##twin(FIRST_##count(word), va_list rest) \
    { \
        const word r = original_##twin(FIRST_##count(), rest); \
        node_charge(cost); \
        return r; \
    } \
    static word costed_##name(FIRST_##count(word), ...) \
    { \
        va_list rest; \
        va_start(rest, LAST_##count); \
        const word r = costed_##twin(FIRST_##count(), rest); \
        va_end(rest); \
        return r; \
    }

#define ROW_CALLING(name, callee) \
    {#name, (void (*)(void))costed_##name, #callee, (void **)&original_##callee},
#define ROW(result, name, cost) ROW_CALLING(name, name)
#define FORMATTED_ROWS(name, twin, count, cost) ROW_CALLING(name, twin) ROW_CALLING(twin, twin)

CALLS(DEFINE)
FORMATTED_CALLS(DEFINE_FORMATTED)

const struct replacement libc_costed[] = {CALLS(ROW) FORMATTED_CALLS(FORMATTED_ROWS) {0}};

/* clang-format on */
