#include "host/collect/symbols/inmos/node.h"

#include "base/text.h"

static const struct inmos_placing *find_placing(const struct inmos_program *program, size_t first,
                                                size_t end, uint32_t address)
{
    const struct inmos_placing *placings = program->placings.items;
    size_t at;
    array_bisect(at, first, end, placings[at].code->range.end <= address);
    return at < end && range_holds(placings[at].code->range, address) ? &placings[at] : NULL;
}

struct inmos_site inmos_node_site(const struct inmos_program *program, uint32_t address)
{
    struct inmos_site site = {.placing = find_placing(program, 0, program->first_system, address)};
    if (!site.placing)
        site.placing =
            find_placing(program, program->first_system, program->placings.count, address);
    if (!site.placing || !site.placing->unit)
        return site;
    inmos_unit_study(site.placing->unit);
    site.unit = site.placing->unit;
    site.offset = address - site.placing->code->range.start;
    site.module = inmos_unit_module(site.unit, site.offset);
    site.mark = site.module ? inmos_unit_mark(site.unit, site.module, site.offset) : NULL;
    return site;
}

bool inmos_node_anchors(const struct inmos_site *site, const struct inmos_memory *memory,
                        uint32_t wptr, uint32_t anchors[FLOW_MOST_LEVELS])
{
    const struct flow_body *body =
        site->unit ? flow_body_at(&site->unit->flow, site->offset) : NULL;
    if (!body)
        return false;
    uint32_t depth = site->unit->flow.steps[site->offset].depth;
    for (;;) {
        const uint32_t anchor = anchors[body->level] = wptr + 4 * depth;
        if (body->level == 0)
            return anchor >= wptr;
        if (!inmos_read_word(memory, anchor, &wptr) || wptr <= anchor || wptr % 4)
            return false;
        depth = body->parent_depth;
        body = &site->unit->flow.bodies.items[body->parent - 1];
    }
}

/* The records give the wait of an ALT the line of its last guard. The ALT's own is more use. */
static const struct inmos_mark *statement_of(const struct inmos_site *site)
{
    struct opcode opcode;
    if (!opcode_around(&site->unit->text, site->offset, &opcode) ||
        !(opcode_is(&opcode, VPMT_T_ALTWT) || opcode_is(&opcode, VPMT_T_TALTWT)))
        return site->mark;
    const uint32_t alt = id_map_get(&site->unit->flow.alts, opcode.start);
    const struct inmos_mark *mark = range_holds(site->module->range, alt)
                                        ? inmos_unit_mark(site->unit, site->module, alt)
                                        : NULL;
    return mark ? mark : site->mark;
}

static void name_marked(const struct inmos_site *site, struct names *texts,
                        struct stack_frame *frame)
{
    const struct inmos_module *module = site->module;
    const struct inmos_procedure *procedure =
        &module->records.procedures.items[site->mark->procedure - 1];
    const uint32_t entry = module->range.start + procedure->start;
    const char *symbol = inmos_unit_symbol(site->unit, entry, entry);
    /* A library may export a procedure under another name, which is the one that users know. */
    if (procedure->name && (module->has_source || !symbol))
        frame->function = procedure->name;
    else if (symbol)
        frame->function = symbol;
    else if (module->owner == INMOS_USER)
        frame->function = names_keep(texts, phrase("%s+0x%x", module->name, procedure->start).text);
    const struct inmos_mark *statement = statement_of(site);
    frame->file = statement->file;
    frame->line = statement->line;
    frame->function_line = statement->line ? procedure->line : 0;
}

/* A compiler follows a module's procedures with stubs, and C with code that fills in its statics.
 * Without records, only a stub's jump shows that. */
static bool is_added(const struct inmos_site *site)
{
    struct opcode opcode;
    return site->module->records.marks.count ||
           (opcode_around(&site->unit->text, site->offset, &opcode) &&
            opcode.function == VPMT_T_J &&
            !range_holds(site->module->range, opcode_target(&opcode)));
}

struct inmos_frame inmos_program_place(struct inmos_program *program, uint32_t address)
{
    struct names *texts = &program->files->texts;
    const struct inmos_site site = inmos_node_site(program, address);
    struct inmos_frame place = {.frame = {.kind = FRAME_CALLED, .file = ""}, .iptr = address};
    if (!site.placing) {
        place.frame.kind = FRAME_ADDRESS;
        place.frame.function = names_keep(texts, phrase("0x%x", address).text);
        return place;
    }
    const struct map_code *code = site.placing->code;
    place.owner = site.module ? site.module->owner : site.placing->owner;
    place.frame.function = site.module                   ? site.module->name
                           : place.owner == INMOS_SYSTEM ? code->process
                                                         : inmos_file_name(code->file);
    if (site.mark) {
        name_marked(&site, texts, &place.frame);
    } else if (site.unit) {
        const struct flow_body *body = flow_body_at(&site.unit->flow, site.offset);
        const char *symbol = body ? inmos_unit_symbol(site.unit, body->entry, site.offset) : NULL;
        if (symbol)
            place.frame.function = symbol;
        else if (site.module && place.owner <= INMOS_LIBRARY && is_added(&site))
            place.owner = INMOS_SUPPORT;
    }
    return place;
}

const char *inmos_program_space_owner(const struct inmos_program *program, uint32_t address)
{
    const struct map_node *map = program->map;
    for (size_t i = map->spaces.count; i-- > 0;) /* those listed later overlay */
        if (range_holds(map->spaces.items[i].range, address))
            return map->spaces.items[i].process;
    return NULL;
}
