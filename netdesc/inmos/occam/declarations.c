/* declaration = { "[" expression "]" } (NODE | EDGE | ARC) name { "," name } ":"
 *             | [ VAL ] [ type ] name IS expression ":"
 * Any other kind is the software's, and only hides the names that it declares. */
#include "base/file.h"
#include "netdesc/inmos/occam/interpreter.h"

#include <stdio.h>
#include <strings.h>

enum { STEPS_FOR_AN_UNKNOWN = 16 };

/* What the later toolsets' occonf.inc defines. */
static const struct {
    const char *name;
    int64_t value;
} constants[] = {{"K", 1 << 10},
                 {"M", 1 << 20},
                 {"HIGH", 0},
                 {"LOW", 1},
                 {"MIN.COST", 1},
                 {"DEFAULT.COST", 1000},
                 {"MAX.COST", 1000000},
                 {"INFINITE.COST", 1000001},
                 {"ZERO.TOLERANCE", 0},
                 {"DEFAULT.TOLERANCE", 1},
                 {"MAX.TOLERANCE", 1000000},
                 {"MUXER.ORDER", -10000},
                 {"ROUTER.ORDER", -20000}};

static bool bind_if_used(struct machine *machine, const char *name, struct occam_value value)
{
    const uint32_t spelling = names_find(&machine->script.spellings, name);
    return !spelling || machine_bind(machine, spelling, value);
}

static bool bind_constants(struct machine *machine)
{
    for (size_t i = 0; i < COUNT_OF(constants); i++)
        if (!bind_if_used(machine, constants[i].name, occam_int(constants[i].value)))
            return false;
    return true;
}

bool occam_predefine(struct machine *machine)
{
    if (!array_push(&machine->parts, (struct occam_part){.id = NET_NONE}))
        return machine_no_memory(machine);
    return bind_if_used(machine, "HOST", (struct occam_value){.sort = SORT_EDGE}) &&
           bind_constants(machine);
}

struct occam_name occam_part_name(const struct machine *machine, size_t index)
{
    const struct occam_part *part = &machine->parts.items[index];
    uint32_t sizes[OCCAM_MAX_DEPTH], stride = 1;
    size_t rank = 0;
    for (struct occam_value value = part->whole; value.sort == SORT_ARRAY;
         value = *machine_cell(machine, value, 0))
        stride *= sizes[rank++] = value.count;
    struct occam_name name;
    snprintf(name.text, sizeof name.text, "%s", part->declared ? part->declared->text : "HOST");
    for (size_t i = 0; i < rank; i++) {
        const size_t used = strlen(name.text);
        stride /= sizes[i];
        snprintf(name.text + used, sizeof name.text - used, "[%u]",
                 part->place / stride % sizes[i]);
    }
    return name;
}

/* Gives the name the present fault, to be raised if it is used. */
static bool bind_unknown(struct machine *machine, const struct occam_token *name)
{
    const struct occam_token *at = machine->fault.at;
    const struct occam_value value = {
        .number = at ? at - machine->script.tokens.items : -1,
        .count = names_add(&machine->script.spellings, machine->fault.text)};
    return !machine->fault.is_fatal && machine_spend(machine, STEPS_FOR_AN_UNKNOWN) &&
           machine_bind(machine, name->spelling, value);
}

static bool bind_software(struct machine *machine, const struct occam_token *name)
{
    machine_note(machine, NULL,
                 "'%.60s' is a variable, channel or routine, and those are not supported here; "
                 "use a VAL",
                 name->text);
    return bind_unknown(machine, name);
}

struct shape {
    enum sort sort;
    size_t rank;
    uint32_t sizes[OCCAM_MAX_DEPTH];
};

static bool read_sizes(struct machine *machine, struct shape *shape)
{
    for (int64_t total = 1; machine_take(machine, "[");) {
        const struct occam_token *at = machine->token;
        struct occam_value size;
        if (!occam_expression_of(machine, SORT_NUMBER, &size) || !machine_expect(machine, "]"))
            return false;
        if (size.number < 0)
            return machine_fail(machine, at, "this size is %lld; make it 1 or more",
                                (long long)size.number);
        if (shape->rank == OCCAM_MAX_DEPTH)
            return machine_fail(machine, at, "this is over the limit of 64 dimensions; flatten it");
        if (size.number > (shape->sort == SORT_NODE ? 1 : NET_LINKS / 2) * NET_MAX_NODES / total)
            return machine_fail(machine, at,
                                "a network may have 1,048,576 nodes at most; use a smaller one");
        total *= MAX(size.number, 1);
        shape->sizes[shape->rank++] = (uint32_t)size.number;
    }
    return true;
}

static bool make_parts(struct machine *machine, const struct shape *shape, size_t level,
                       struct occam_value *value)
{
    if (level == shape->rank) {
        *value = (struct occam_value){.number = (int64_t)machine->parts.count,
                                      .sort = (uint8_t)shape->sort};
        return machine_spend(machine, 1) &&
               (array_push(&machine->parts, (struct occam_part){.id = NET_NONE}) ||
                machine_no_memory(machine));
    }
    if (!machine_new_array(machine, shape->sizes[level], value))
        return false;
    value->rank = (uint8_t)(shape->rank - level);
    for (uint32_t i = 0; i < value->count; i++) {
        struct occam_value item;
        if (!make_parts(machine, shape, level + 1, &item))
            return false;
        *machine_cell(machine, *value, i) = item;
    }
    return true;
}

static bool bind_parts(struct machine *machine, const struct shape *shape,
                       const struct occam_token *name)
{
    const size_t first = machine->parts.count;
    struct occam_value whole;
    if (!make_parts(machine, shape, 0, &whole))
        return false;
    for (size_t i = first; i < machine->parts.count; i++) {
        struct occam_part *part = &machine->parts.items[i];
        part->declared = name;
        part->whole = whole;
        part->place = (uint32_t)(i - first);
    }
    machine->kept_cells = machine->cells.count;
    return machine_bind(machine, name->spelling, whole);
}

static bool declare_parts(struct machine *machine, const struct occam_token *keyword)
{
    struct shape shape = {.sort = spells(keyword, "NODE")   ? SORT_NODE
                                  : spells(keyword, "EDGE") ? SORT_EDGE
                                                            : SORT_ARC};
    const bool is_known = read_sizes(machine, &shape);
    if (is_known && machine->token != keyword)
        return machine_expected(machine, keyword->text);
    machine->token = keyword + 1;
    do {
        const struct occam_token *name = machine->token;
        if (name->kind != LEXEME_WORD)
            return machine_expected(machine, "a name");
        if (!(is_known ? bind_parts(machine, &shape, name) : bind_unknown(machine, name)))
            return false;
        machine->token++;
    } while (machine_take(machine, ","));
    return machine_expect(machine, ":") && machine_expect_end(machine);
}

static bool abbreviate(struct machine *machine, const struct occam_token *keyword)
{
    const struct occam_token *name = keyword - 1;
    if (keyword == machine->token || name->kind != LEXEME_WORD)
        return machine_fail(machine, keyword, "expected a name before %s", keyword->text);
    struct occam_value value;
    machine->token = keyword + 1;
    if (spells(keyword, "RETYPES"))
        machine_note(machine, keyword, "RETYPES is not supported; write the value after IS");
    else if (occam_expression(machine, &value) && machine_expect(machine, ":") &&
             machine_expect_end(machine))
        return machine_bind(machine, name->spelling, value);
    return bind_unknown(machine, name);
}

static bool note_missing_include(struct machine *machine, const struct occam_token *name)
{
    if (strcasecmp(path_name(name->text + 1), "occonf.inc\"") == 0)
        return bind_constants(machine);
    if (machine->network != NO_LINE && machine->depth > 0 && !machine->is_mapping)
        return machine_fail(machine, name,
                            "cannot find %.200s, which is part of the NETWORK; name its folder "
                            "with -I or in ISEARCH",
                            name->text);
    /* The toolset's own headers are the last place to suspect. */
    static const char *const headers[] = {"\"hostio.inc\"", "\"streamio.inc\"", NULL};
    if (!machine->missing || spells_one_of(machine->missing, headers))
        machine->missing = name;
    machine->missing_count += !spells_one_of(name, headers);
    return true;
}

static const char *const routines[] = {"PROC", "FUNCTION", "PROTOCOL", "TYPE", NULL};
static const char *const hardware[] = {"NODE", "EDGE", "ARC", NULL};

bool occam_is_declaration(const struct machine *machine, size_t line)
{
    const struct occam_token *first = script_tokens(&machine->script, line);
    const struct occam_token *last = first + machine->script.lines.items[line].count - 1;
    if (spells_one_of(first, (const char *[]){"SET", "CONNECT", "MAP", "DO", "IF", NULL}))
        return false;
    return first->kind == LEXEME_DIRECTIVE || spells(first, "VAL") || spells(last, ":") ||
           spells_one_of(occam_skip_to(first, routines), routines) ||
           spells_one_of(occam_skip_to(first, hardware), hardware);
}

bool occam_declare(struct machine *machine, size_t index)
{
    static const char *const abbreviations[] = {"IS", "RETYPES", NULL};
    const struct occam_line *line = &machine->script.lines.items[index];
    if (!machine_go_to(machine, index))
        return false;
    const struct occam_token *first = machine->token, *keyword = occam_skip_to(first, routines);
    if (spells_one_of(keyword, routines))
        return bind_software(machine, keyword + 1);
    if (line->next > index + 1 && !spells(first + line->count - 1, "VALOF"))
        return machine_fail(machine, script_tokens(&machine->script, index + 1),
                            "this is indented under a declaration; line it up with that");
    if (first->kind == LEXEME_DIRECTIVE)
        return !line->is_missing_include || note_missing_include(machine, first + 1);
    if (spells_one_of(keyword = occam_skip_to(first, abbreviations), abbreviations))
        return abbreviate(machine, keyword);
    if (spells_one_of(keyword = occam_skip_to(first, hardware), hardware))
        return declare_parts(machine, keyword);
    if (spells(first, "VAL"))
        return machine_fail(machine, first, "expected a line like: VAL n IS 4 :");
    if (spells(first, "PLACE"))
        return true;
    for (const struct occam_token *name = first; name->kind != LEXEME_END; name++)
        if (name->kind == LEXEME_WORD && (spells(name + 1, ",") || spells(name + 1, ":")) &&
            !bind_software(machine, name))
            return false;
    return true;
}
