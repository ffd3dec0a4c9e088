#include "call.h"

#include <stdarg.h>
#include <stdio.h>

struct call_lock calls_lock;

SLOW void call_note_mistake(uint32_t site, const char *format, ...)
{
    volatile struct vpmt_array *list = &rank_log.first->facts->mistakes;
    struct vpmt_mistake *known = log_at(rank_log.first, list->offset);
    for (uint32_t i = 0; i < list->count; i++) {
        if (known[i].site == site) {
            known[i].count += known[i].count < UINT32_MAX;
            return;
        }
    }
    struct vpmt_mistake mistake = {wide(log_now), site, .count = 1};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(mistake.text, sizeof mistake.text, format, arguments);
    va_end(arguments);
    struct vpmt_mistake *room =
        log_extend(rank_log.first, list, rank_log.most_mistakes, sizeof *room);
    if (room)
        *room = mistake;
}
