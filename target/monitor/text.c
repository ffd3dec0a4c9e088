/* Copies text into the region's fixed-size fields. */
#include "internal.h"

void vpmt_copy_text(volatile char *field, uint32_t size, const char *text)
{
    for (; size > 0; size--)
        *field++ = (char)(text && *text ? *text++ : '\0');
}

void vpmt_copy_text_end(volatile char *field, uint32_t size, const char *text)
{
    uint32_t length = 0;
    while (text && text[length])
        length++;
    vpmt_copy_text(field, size, length > size ? text + length - size : text);
}
