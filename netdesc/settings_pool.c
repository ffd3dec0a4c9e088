#include "netdesc/settings_pool.h"

#include "base/file.h"
#include "base/random.h"

#include <stdlib.h>
#include <string.h>

#define BYTES_OF(array) ((array).count * sizeof *(array).items)
#define SAME_ITEMS(a, b)                                                                           \
    ((a).count == (b).count && (!(a).count || memcmp((a).items, (b).items, BYTES_OF(a)) == 0))
#define COPY_ITEMS(to, from)                                                                       \
    ((to).items = NULL, (to).capacity = 0,                                                         \
     !(from).count ||                                                                              \
         (array_reserve(&(to), (from).count) && memcpy((to).items, (from).items, BYTES_OF(from))))

static bool are_equal(const struct net_settings *a, const struct net_settings *b)
{
    bool is_same = a->memory == b->memory && a->is_memory_given == b->is_memory_given &&
                   a->reserve == b->reserve && a->stack == b->stack && a->clock_hz == b->clock_hz &&
                   a->cpu_hz == b->cpu_hz && a->is_cpu_given == b->is_cpu_given &&
                   a->offset_ns == b->offset_ns && a->drift_ppm == b->drift_ppm &&
                   strcmp(a->type, b->type) == 0 && SAME_ITEMS(a->programs, b->programs) &&
                   SAME_ITEMS(a->cflags, b->cflags) && a->parameters.count == b->parameters.count;
    for (size_t i = 0; is_same && i < a->parameters.count; i++)
        is_same = a->parameters.items[i].key == b->parameters.items[i].key &&
                  a->parameters.items[i].value == b->parameters.items[i].value;
    return is_same;
}

static uint64_t mix(uint64_t hash, int64_t value)
{
    hash ^= (uint64_t)value;
    return random_next(&hash);
}

static uint64_t hash_of(const struct net_settings *settings)
{
    uint64_t hash = mix(mix(mix(0, settings->memory), settings->reserve), settings->offset_ns);
    hash = mix(mix(mix(hash, settings->clock_hz), settings->cpu_hz), (int64_t)settings->drift_ppm);
    for (size_t i = 0; i < settings->programs.count; i++)
        for (const char *at = path_name(settings->programs.items[i]); *at; at++)
            hash = hash * 31 + (unsigned char)*at;
    for (size_t i = 0; i < settings->parameters.count; i++)
        hash = mix(hash, settings->parameters.items[i].value);
    return hash;
}

static bool add_copy(struct pool *pool, struct net *net, const struct net_settings *settings,
                     uint32_t *index)
{
    struct net_settings copy = *settings;
    bool ok = COPY_ITEMS(copy.programs, settings->programs);
    ok &= COPY_ITEMS(copy.cflags, settings->cflags);
    ok &= COPY_ITEMS(copy.parameters, settings->parameters);
    if (ok && pool->unused.count > 0) {
        *index = pool->unused.items[--pool->unused.count];
        net->settings.items[*index] = copy;
        return true;
    }
    *index = (uint32_t)net->settings.count;
    if (ok && array_push(&pool->users, 0) && array_push(&net->settings, copy))
        return true;
    net_free_settings(&copy);
    return false;
}

bool pool_take(struct pool *pool, struct net *net, const struct net_settings *settings,
               uint32_t *index)
{
    uint32_t *recent = &pool->recent[hash_of(settings) % COUNT_OF(pool->recent)];
    *index = *recent - 1;
    const bool is_known = *recent && pool->users.items[*index] > 0 &&
                          are_equal(&net->settings.items[*index], settings);
    if (!is_known && !add_copy(pool, net, settings, index))
        return false;
    *recent = *index + 1;
    pool->users.items[*index]++;
    return true;
}

bool pool_release(struct pool *pool, struct net *net, uint32_t index)
{
    if (--pool->users.items[index] > 0)
        return true;
    net_free_settings(&net->settings.items[index]);
    return array_push(&pool->unused, index);
}

void pool_finish(struct pool *pool, struct net *net)
{
    uint32_t kept = 0, *new_index = pool->users.items;
    for (size_t i = 0; i < net->settings.count; i++) {
        if (pool->users.items[i] == 0)
            continue;
        net->settings.items[kept] = net->settings.items[i];
        new_index[i] = kept++;
    }
    net->settings.count = kept;
    for (size_t i = 0; i < net->nodes.count; i++)
        net->nodes.items[i].settings = new_index[net->nodes.items[i].settings];
}

void pool_free(struct pool *pool)
{
    free(pool->users.items);
    free(pool->unused.items);
}
