/* The things that tasks wait for on their own node, in a hash table by their keys. */
#include "tasks_internal.h"

/* Gives the key's slot, or else 0 and in *free one that it could have. */
static inline uint32_t look_up(vpmt_monitor *monitor, const struct vpmt_tasks *tasks, uint32_t key,
                               uint32_t *free)
{
    const uint32_t count = tasks->layout.object_count;
    /* Addresses are multiples of 8, and channels are numbered in a row. */
    uint32_t number = count ? ((key >> 8 ? key * 0x9E3779B1U >> 16 : key) % count) : 0;
    *free = 0;
    for (uint32_t left = count; left > 0; left--) {
        number = number < count ? number + 1 : 1;
        const struct vpmt_object *object = vpmt_object_at(monitor, tasks, number);
        if (object->key == key && !object->is_deleted)
            return number;
        if (!*free && (!object->key || object->is_deleted))
            *free = number;
        if (!object->key)
            break;
    }
    return 0;
}

/* Takes the slot, unless an interrupt has done so since it was found free. */
static int claim(struct vpmt_object *object, const struct vpmt_tasks *tasks, uint32_t key,
                 enum vpmt_object_kind kind)
{
    const uint32_t saved = vpmt_port_lock();
    const int is_free = !object->key || object->is_deleted;
    if (is_free) {
        vpmt_clear_object(object, tasks);
        object->name[0] = '\0';
        object->kind = (uint8_t)kind;
        object->key = key;
        object->is_deleted = 0;
    }
    vpmt_port_unlock(saved);
    return is_free;
}

/* A frozen log keeps the records of deleted objects, since a wait may still name them. */
uint32_t vpmt_object(vpmt_monitor *monitor, uint32_t key, enum vpmt_object_kind kind)
{
    const struct vpmt_tasks *tasks = vpmt_find_tasks(monitor);
    for (uint32_t free = 1; tasks && free;) {
        const uint32_t found = look_up(monitor, tasks, key, &free);
        struct vpmt_object *slot = vpmt_object_at(monitor, tasks, free);
        if (found)
            return found;
        if (slot && slot->key && monitor->frozen)
            break;
        if (slot && claim(slot, tasks, key, kind))
            return free;
    }
    return VPMT_UNLISTED_OBJECT;
}

static struct vpmt_object *find_record(vpmt_monitor *monitor, uint32_t object)
{
    const struct vpmt_tasks *tasks = vpmt_find_tasks(monitor);
    return tasks ? vpmt_object_at(monitor, tasks, object) : 0;
}

void vpmt_object_name(vpmt_monitor *monitor, uint32_t object, const char *name)
{
    struct vpmt_object *record = find_record(monitor, object);
    if (record && name)
        vpmt_copy_text(record->name, sizeof record->name, name);
}

void vpmt_object_delete(vpmt_monitor *monitor, uint32_t object)
{
    struct vpmt_object *record = find_record(monitor, object);
    if (record)
        record->is_deleted = 1;
}
