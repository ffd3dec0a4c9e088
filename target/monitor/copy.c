/* Copies words and text into the region, with no C library. */
#include "internal.h"

uint32_t vpmt_copy_text(volatile char *field, uint32_t size, const char *text)
{
    uint32_t sum = 0;
    for (const volatile char *end = field + size; field < end; field++) {
        const uint8_t byte = text ? (uint8_t)*text : 0;
        *field = (char)byte;
        sum += byte;
        if (byte)
            text++;
    }
    return sum;
}

uint32_t vpmt_copy_text_end(volatile char *field, uint32_t size, const char *text)
{
    uint32_t length = 0;
    while (text && text[length])
        length++;
    return vpmt_copy_text(field, size, length > size ? text + length - size : text);
}

void vpmt_copy_words(volatile void *to, const volatile void *from, uint32_t count)
{
    while (count-- > 0)
        ((volatile uint32_t *)to)[count] = ((const volatile uint32_t *)from)[count];
}
