/* Names a channel by searching the variables that are in scope in each frame. */
#include "host/collect/symbols/inmos/node.h"

enum {
    MOST_STEPS = 1 << 18, /* of one search, however long its arrays claim to be */
    MOST_NESTING = 12,
    MOST_POINTERS = 2,
    MOST_LISTED = 64, /* in a C list of channels, which has no length */
    MOST_DIMENSIONS = 8
};

struct search {
    const struct inmos_memory *memory;
    uint32_t channel;
    const struct inmos_records *records;
    struct buffer *name;
    uint32_t steps;
};

/* Something in memory, and how it was reached. */
struct object {
    uint32_t type, address;
    unsigned nesting, pointers;
};

static bool spend_step(struct search *search)
{
    return search->steps < MOST_STEPS && ++search->steps;
}

/* A pointer to a virtual channel has its lowest bit set. */
static bool is_sought(const struct search *search, uint32_t address)
{
    return (address & ~1U) == search->channel;
}

static bool follow(const struct search *search, uint32_t *address)
{
    return inmos_read_word(search->memory, *address, address);
}

static void cut_name(const struct search *search, size_t size)
{
    if (search->name->data) {
        search->name->size = size;
        search->name->data[size] = '\0';
    }
}

/* Without its other names and its qualifiers. A built-in type is its own kind. */
static struct inmos_type plain_type(const struct search *search, uint32_t number)
{
    for (int i = 0; i < MOST_NESTING; i++) {
        const uint32_t index = id_map_get(&search->records->type_numbers, number);
        if (index == ID_ABSENT)
            return (struct inmos_type){.kind = number < TYPE_ARRAY ? number : UINT32_MAX};
        const struct inmos_type type = search->records->types.items[index];
        if (type.kind != TYPE_ALIAS && type.kind != TYPE_QUALIFIED)
            return type;
        number = type.base;
    }
    return (struct inmos_type){.kind = UINT32_MAX};
}

/* 0 for what cannot lead to a channel. */
static uint32_t size_of(const struct search *search, uint32_t number)
{
    uint32_t count = 1;
    for (int i = 0; i < MOST_NESTING; i++) {
        const struct inmos_type type = plain_type(search, number);
        if (type.kind == TYPE_CHANNEL || type.kind == TYPE_CHANNEL_POINTER ||
            type.kind == TYPE_POINTER)
            return count * 4;
        if (type.kind != TYPE_ARRAY)
            return type.kind == TYPE_STRUCT ? count * type.base : 0;
        count *= type.count;
        number = type.base;
    }
    return 0;
}

/* These add to the name, and leave it as it was if they fail. */
static bool search_object(struct search *search, struct object object);

static bool search_elements(struct search *search, struct object element, uint32_t count)
{
    const uint32_t size = size_of(search, element.type);
    const size_t length = search->name->size;
    for (uint32_t i = 0; size && i < count && spend_step(search); i++, element.address += size) {
        buffer_printf(search->name, "[%u]", i);
        if (search_object(search, element))
            return true;
        cut_name(search, length);
    }
    return false;
}

static bool search_members(struct search *search, struct inmos_type type, struct object object,
                           const char *separator)
{
    const size_t length = search->name->size;
    const size_t end =
        MIN(search->records->members.count, (uint64_t)type.first_member + type.count);
    for (size_t i = type.first_member; i < end && spend_step(search); i++) {
        const struct inmos_member *member = &search->records->members.items[i];
        buffer_printf(search->name, "%s%s", separator, member->name);
        if (search_object(search, (struct object){member->type, object.address + member->offset,
                                                  object.nesting, object.pointers}))
            return true;
        cut_name(search, length);
    }
    return false;
}

/* The library's own lists end with NULL, and no channel has a small address. */
static uint32_t list_length(const struct search *search, uint32_t address)
{
    uint32_t count = 0, word;
    while (count < MOST_LISTED && inmos_read_word(search->memory, address + 4 * count, &word) &&
           word >= VPMT_T_MOST_NEGATIVE)
        count++;
    return count;
}

static bool search_pointed(struct search *search, struct object object)
{
    const struct inmos_type type = plain_type(search, object.type);
    if (size_of(search, object.type) == 0 || !follow(search, &object.address))
        return false;
    if (type.kind == TYPE_CHANNEL)
        return is_sought(search, object.address);
    if (object.pointers++ == MOST_POINTERS)
        return false;
    if (type.kind == TYPE_STRUCT)
        return search_members(search, type, object, "->");
    return type.kind == TYPE_POINTER && plain_type(search, type.base).kind == TYPE_CHANNEL &&
           search_elements(search, object, list_length(search, object.address));
}

static bool search_object(struct search *search, struct object object)
{
    const struct inmos_type type = plain_type(search, object.type);
    if (object.nesting++ == MOST_NESTING)
        return false;
    object.type = type.base;
    switch (type.kind) {
    case TYPE_CHANNEL:
        return is_sought(search, object.address);
    case TYPE_CHANNEL_POINTER:
        return follow(search, &object.address) && is_sought(search, object.address);
    case TYPE_ARRAY:
        return search_elements(search, object, type.count);
    case TYPE_POINTER:
        return search_pointed(search, object);
    case TYPE_STRUCT:
        return search_members(search, type, object, ".");
    default:
        return false;
    }
}

/* occam lists an array's dimensions with the variable. */
static bool search_array(struct search *search, const struct inmos_variable *variable,
                         uint32_t workspace, uint32_t address)
{
    const uint32_t count = variable->dimension_count;
    uint32_t lengths[MOST_DIMENSIONS], total = 1;
    if (count > MOST_DIMENSIONS ||
        (variable->type != TYPE_CHANNEL && variable->type != TYPE_CHANNEL_POINTER))
        return false;
    for (uint32_t i = 0; i < count; i++) {
        const struct inmos_dimension dimension =
            search->records->dimensions.items[variable->first_dimension + i];
        lengths[i] = dimension.number;
        if (dimension.access != ACCESS_CONSTANT &&
            (dimension.access != ACCESS_IN_WORKSPACE ||
             !inmos_read_word(search->memory, workspace + 4 * dimension.number, &lengths[i])))
            return false;
        if (lengths[i] == 0 || lengths[i] > MOST_STEPS / total)
            return false;
        total *= lengths[i];
    }
    for (uint32_t index = 0; index < total && spend_step(search); index++) {
        if (!search_object(search,
                           (struct object){.type = variable->type, .address = address + 4 * index}))
            continue;
        for (uint32_t i = 0, stride = total; i < count; i++) {
            stride = MAX(stride / lengths[i], 1);
            buffer_printf(search->name, "[%u]", index / stride % lengths[i]);
        }
        return true;
    }
    return false;
}

/* A C function's first parameter points to a table of each module's statics, and a module's text
 * begins with its number. */
static bool find_statics(const struct search *search, const struct inmos_site *site,
                         uint32_t anchor, uint32_t *statics)
{
    const struct address_range range = site->module->range;
    *statics = anchor + 4;
    if (range.end - range.start < 4 || !follow(search, statics))
        return false;
    *statics += 4 * vpmt_get32((const uint8_t *)site->unit->text.data + range.start);
    return follow(search, statics);
}

static bool search_variable(struct search *search, const struct inmos_site *site,
                            const uint32_t *anchors, const struct inmos_variable *variable)
{
    const uint32_t access = variable->access;
    uint32_t base = VPMT_T_MOST_NEGATIVE, workspace = 0;
    /* An outer PROC's variables are found in its own frame. */
    const bool is_local = variable->procedure == site->mark->procedure &&
                          variable->level <= flow_body_at(&site->unit->flow, site->offset)->level;
    if (is_local)
        workspace = anchors[variable->level] - 4 * variable->depth;
    if (access == ACCESS_IN_STATIC || access == ACCESS_FROM_STATIC) {
        if (!find_statics(search, site, anchors[0], &base))
            return false;
    } else if (is_local && (access == ACCESS_IN_WORKSPACE || access == ACCESS_FROM_WORKSPACE)) {
        base = workspace;
    } else if (access != ACCESS_PLACED) {
        return false;
    }
    uint32_t address = base + 4 * variable->offset;
    if ((access == ACCESS_FROM_WORKSPACE || access == ACCESS_FROM_STATIC) &&
        !follow(search, &address))
        return false;
    buffer_clear(search->name);
    buffer_add_text(search->name, variable->name);
    if (variable->dimension_count)
        return search_array(search, variable, workspace, address);
    return search_object(search, (struct object){.type = variable->type, .address = address});
}

const char *inmos_program_name_channel(struct inmos_program *program,
                                       const struct inmos_memory *memory,
                                       const struct inmos_stack *stack, uint32_t channel)
{
    struct search search = {memory, channel & ~1U, .name = &program->channel_name};
    for (uint32_t i = 0; i < stack->count; i++) {
        const struct inmos_site site = inmos_node_site(program, stack->frames[i].iptr);
        uint32_t anchors[FLOW_MOST_LEVELS];
        if (!site.mark || !inmos_node_anchors(&site, memory, stack->frames[i].wptr, anchors))
            continue;
        search.records = &site.module->records;
        for (uint32_t number = site.mark->variable; number && spend_step(&search);) {
            const struct inmos_variable *variable = &search.records->variables.items[number - 1];
            if (search_variable(&search, &site, anchors, variable))
                return search.name->failed ? NULL : buffer_text(search.name);
            number = variable->previous;
        }
    }
    return NULL;
}
