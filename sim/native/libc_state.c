/* Library functions that keep state or return a static buffer, with a copy for each node. */
#include "sim/native/costs.h"
#include "sim/native/libc.h"
#include "sim/native/node.h"
#include "sim/native/object.h"

#include <arpa/inet.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define DATE_CYCLES 400
#define LOOK_UP_CYCLES 40

struct libc_state {
    char *token_rest;
    struct tm date;
    struct hsearch_data table;
    char date_text[64], error_text[64], digits[2][352], address_text[INET_ADDRSTRLEN], base_64[8];
    char *thread_locals;
};

static struct libc_state *state(void)
{
    static struct libc_state of_no_node;
    struct node *node = node_running();
    if (node && !node->libc_state)
        node->libc_state = node_take_memory(sizeof *node->libc_state, sizeof(void *));
    return node ? node->libc_state : &of_no_node;
}

static char *own_strtok(char *text, const char *separators)
{
    char **rest = &state()->token_rest;
    const char *start = text ? text : *rest;
    char *token = start ? strtok_r(text, separators, rest) : NULL;
    node_charge(cost_of_text((uintptr_t)*rest - (uintptr_t)start));
    return token;
}

static struct tm *own_gmtime(const time_t *time)
{
    node_charge(DATE_CYCLES);
    return gmtime_r(time, &state()->date);
}

static struct tm *own_localtime(const time_t *time)
{
    node_charge(DATE_CYCLES);
    tzset();
    return localtime_r(time, &state()->date);
}

/* Copies an answer out of the C library's own buffer. */
static char *keep(char *buffer, size_t size, const char *answer)
{
    if (!answer)
        return NULL;
    node_charge(cost_of_printing(snprintf(buffer, size, "%s", answer)));
    return buffer;
}

#define KEEP(buffer, answer) keep(state()->buffer, sizeof state()->buffer, answer)

static char *own_asctime(const struct tm *date)
{
    return KEEP(date_text, asctime(date));
}

static char *own_ctime(const time_t *time)
{
    return own_asctime(own_localtime(time));
}

static char *own_ecvt(double value, int count, int *point, int *sign)
{
    return KEEP(digits[0], ecvt(value, count, point, sign));
}

static char *own_fcvt(double value, int count, int *point, int *sign)
{
    return KEEP(digits[1], fcvt(value, count, point, sign));
}

static char *own_l64a(long value)
{
    return KEEP(base_64, l64a(value));
}

static char *own_inet_ntoa(struct in_addr address)
{
    return KEEP(address_text, inet_ntoa(address));
}

static char *own_strerror(int number)
{
    node_charge(LOOK_UP_CYCLES);
    return strerror_r(number, state()->error_text, sizeof state()->error_text);
}

static int own_hcreate(size_t count)
{
    node_charge(LOOK_UP_CYCLES + cost_of_bytes(count * sizeof(ENTRY)));
    return hcreate_r(count, &state()->table);
}

static ENTRY *own_hsearch(ENTRY item, ACTION action)
{
    ENTRY *found;
    node_charge(LOOK_UP_CYCLES + cost_of_text(strlen(item.key)));
    return hsearch_r(item, action, &found, &state()->table) ? found : NULL;
}

static void own_hdestroy(void)
{
    hdestroy_r(&state()->table);
}

#ifdef __x86_64__
struct thread_local_index {
    size_t module, offset;
};

static void *(*find_thread_local)(const struct thread_local_index *index);

/* Compiled code asks here for the address of a thread-local variable. */
static void *own_tls_get_addr(const struct thread_local_index *index)
{
    const struct node *node = node_running();
    if (!node || index->module != node->instance.image->thread_local_module)
        return find_thread_local(index);
    struct libc_state *own = state();
    if (!own->thread_locals) {
        const ElfW(Phdr) *segment = object_segment(node->instance.image->base, PT_TLS, 0);
        own->thread_locals =
            node_take_memory(segment->p_memsz, CLAMP(segment->p_align, 1, NETWORK_PAGE));
        memcpy(own->thread_locals, node->instance.image->base + segment->p_vaddr,
               segment->p_filesz);
    }
    return own->thread_locals + index->offset;
}
#endif

const struct replacement libc_state[] = {
    REPLACE(strtok, own_strtok),
    REPLACE(gmtime, own_gmtime),
    REPLACE(localtime, own_localtime),
    REPLACE(asctime, own_asctime),
    REPLACE(ctime, own_ctime),
    REPLACE(ecvt, own_ecvt),
    REPLACE(fcvt, own_fcvt),
    REPLACE(l64a, own_l64a),
    REPLACE(inet_ntoa, own_inet_ntoa),
    REPLACE(strerror, own_strerror),
    REPLACE(hcreate, own_hcreate),
    REPLACE(hsearch, own_hsearch),
    REPLACE(hdestroy, own_hdestroy),
#ifdef __x86_64__
    {"__tls_get_addr", (void (*)(void))own_tls_get_addr, "__tls_get_addr",
     (void **)&find_thread_local},
#endif
    {0},
};
