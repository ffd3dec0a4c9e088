#include "host/collect/region/places.h"

#include "host/trace/file/stack_records.h"

#include <stdlib.h>
#include <zlib.h>

#define MAGIC 0x504D5056U /* "VPMP" */
#define MOST_BYTES (64U << 20)

enum { SIZE_AT = 4, CRC_AT = 8 };

bool stack_list_set(stack_list *list, uint32_t number, uint32_t stack)
{
    while (list->count <= number)
        if (!array_push(list, 0))
            return false;
    list->items[number] = stack;
    return true;
}

uint32_t places_add(struct places *places, struct stack_frame frame, uint32_t caller)
{
    frame.caller = caller;
    const uint32_t stack = stack_add(places->stacks, places->texts, frame);
    return stack ? stack : caller;
}

void places_free(struct places *places)
{
    free(places->tasks.items);
    free(places->entries.items);
    buffer_free(&places->postmortem);
    *places = (struct places){.stacks = places->stacks, .texts = places->texts};
}

static void put_list(struct buffer *bytes, const stack_list *list)
{
    put_varint(bytes, list->count);
    for (size_t i = 0; i < list->count; i++)
        put_varint(bytes, list->items[i]);
}

void places_write(struct buffer *bytes, const struct places *places,
                  const struct region_header *header)
{
    const size_t start = bytes->size;
    buffer_add(bytes, (uint8_t[PLACES_HEADER_BYTES]){0}, PLACES_HEADER_BYTES);
    put_varint(bytes, header->config.id);
    put_varint(bytes, header->run);
    put_varint(bytes, region_clock(header));
    put_varint(bytes, places->postmortem.size);
    buffer_add(bytes, buffer_text(&places->postmortem), places->postmortem.size);
    put_varint(bytes, places->stacks->frames.count);
    for (size_t i = 0; i < places->stacks->frames.count; i++)
        put_frame(bytes, &places->stacks->frames.items[i]);
    put_varint(bytes, places->node);
    put_list(bytes, &places->tasks);
    put_list(bytes, &places->entries);
    bytes->failed |= places->stacks->failed || places->postmortem.failed;
    if (bytes->failed)
        return;
    uint8_t *front = (uint8_t *)bytes->data + start;
    const size_t size = bytes->size - start;
    store_fixed(front, MAGIC, 4);
    store_fixed(front + SIZE_AT, size, 4);
    store_fixed(front + CRC_AT, crc32_z(0, front + PLACES_HEADER_BYTES, size - PLACES_HEADER_BYTES),
                4);
}

size_t places_size(const uint8_t *header)
{
    const size_t size = load_fixed(header + SIZE_AT, 4);
    return load_fixed(header, 4) == MAGIC && size > PLACES_HEADER_BYTES && size <= MOST_BYTES ? size
                                                                                              : 0;
}

static struct input open_body(const uint8_t *bytes, size_t size)
{
    if (size < PLACES_HEADER_BYTES || places_size(bytes) != size ||
        load_fixed(bytes + CRC_AT, 4) !=
            crc32_z(0, bytes + PLACES_HEADER_BYTES, size - PLACES_HEADER_BYTES))
        return (struct input){.failed = true};
    return (struct input){bytes + PLACES_HEADER_BYTES, bytes + size, false};
}

uint32_t places_owner(const uint8_t *bytes, size_t size)
{
    struct input body = open_body(bytes, size);
    const uint32_t id = (uint32_t)get_bounded(&body, UINT32_MAX);
    return body.failed ? VPMT_NO_PEER : id;
}

static bool get_list(struct input *body, const struct frame_numbers *numbers, stack_list *list)
{
    for (uint64_t left = get_bounded(body, input_left(body)); left > 0; left--)
        if (!array_push(list, get_stack(body, numbers)))
            return false;
    return true;
}

/* What follows the words that tie them to the region. */
static struct input open_own(const struct region *region)
{
    const struct region_header *header = &region->header;
    struct input body = open_body(region->places, region->places_size);
    if (body.failed || get_varint(&body) != header->config.id || get_varint(&body) != header->run ||
        get_varint(&body) != region_clock(header))
        return (struct input){.failed = true};
    return body;
}

struct input places_postmortem(const struct region *region)
{
    struct input body = open_own(region);
    return body.failed ? body : get_sized(&body);
}

bool places_read(struct places *places, const struct region *region)
{
    struct input body = open_own(region);
    if (body.failed)
        return true;
    (void)get_sized(&body);
    struct frame_numbers numbers = {0};
    bool ok = true;
    const uint64_t count = get_varint(&body);
    for (size_t i = 0; ok && i < count && !body.failed; i++)
        ok = get_frame(&body, i, &numbers, places->stacks, places->texts);
    places->node = get_stack(&body, &numbers);
    ok = ok && get_list(&body, &numbers, &places->tasks) &&
         get_list(&body, &numbers, &places->entries);
    free(numbers.in_table.items);
    if (body.failed)
        places_free(places);
    return ok;
}
