/* Runs occam's declarations.
 * declaration = { "[" expression "]" } (NODE | EDGE | ARC) name { "," name } ":"
 *             | [ VAL ] [ type ] name IS expression ":"
 * Any other kind is the software's, and only hides the names that it declares. */
#include "base/file.h"
#include "netdesc/inmos/occam/interpreter.h"

#include <stdio.h>
#include <strings.h>
#include <vpmt/transputer.h>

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

static bool bind_if_used(struct interpreter *interp, const char *name, struct occam_value value)
{
    const uint32_t spelling = names_find(&interp->script.spellings, name);
    return !spelling || interp_bind(interp, spelling, value);
}

static bool bind_constants(struct interpreter *interp)
{
    for (size_t i = 0; i < COUNT_OF(constants); i++)
        if (!bind_if_used(interp, constants[i].name, occam_int(constants[i].value)))
            return false;
    return true;
}

bool occam_predefine(struct interpreter *interp)
{
    if (!array_push(&interp->parts, (struct occam_part){.id = NET_NONE}))
        return interp_no_memory(interp);
    return bind_if_used(interp, "HOST", (struct occam_value){.kind = OCCAM_EDGE}) &&
           bind_constants(interp);
}

struct occam_name occam_part_name(const struct interpreter *interp, size_t index)
{
    const struct occam_part *part = &interp->parts.items[index];
    uint32_t sizes[OCCAM_MAX_DEPTH], stride = 1;
    size_t rank = 0;
    for (struct occam_value value = part->whole; value.kind == OCCAM_ARRAY;
         value = *interp_cell(interp, value, 0))
        stride *= sizes[rank++] = value.count;
    struct occam_name name;
    snprintf(name.text, sizeof name.text, "%s", part->declared ? part->declared->text : "HOST");
    for (size_t i = 0; i < rank; i++) {
        const size_t used = strlen(name.text);
        stride /= sizes[i];
        snprintf(name.text + used, sizeof name.text - used, "[%u]",
                 part->index / stride % sizes[i]);
    }
    return name;
}

/* Binds the name to the current error, which is raised only if the name is used. */
static bool bind_unknown(struct interpreter *interp, const struct occam_token *name)
{
    const struct occam_token *at = interp->error.at;
    const struct occam_value value = {.number = at ? at - interp->script.tokens.items : -1,
                                      .count =
                                          names_add(&interp->script.spellings, interp->error.text)};
    return !interp->error.is_fatal && interp_spend(interp, STEPS_FOR_AN_UNKNOWN) &&
           interp_bind(interp, name->spelling, value);
}

static bool bind_software(struct interpreter *interp, const struct occam_token *name)
{
    interp_set_error(interp, NULL,
                     "'%.60s' is a variable, channel or routine, and those are not supported here; "
                     "use a VAL",
                     name->text);
    return bind_unknown(interp, name);
}

struct shape {
    enum occam_kind kind;
    size_t rank;
    uint32_t sizes[OCCAM_MAX_DEPTH];
};

static bool read_sizes(struct interpreter *interp, struct shape *shape)
{
    for (int64_t total = 1; interp_take(interp, "[");) {
        const struct occam_token *at = interp->token;
        struct occam_value size;
        if (!occam_expression_of(interp, OCCAM_NUMBER, &size) || !interp_expect(interp, "]"))
            return false;
        if (size.number < 0)
            return interp_fail(interp, at, "this size is %lld; make it 1 or more",
                               (long long)size.number);
        if (shape->rank == OCCAM_MAX_DEPTH)
            return interp_fail(interp, at, "this is over the limit of 64 dimensions; flatten it");
        if (size.number >
            (shape->kind == OCCAM_NODE ? 1 : VPMT_T_LINKS / 2) * NET_MAX_NODES / total)
            return interp_fail(interp, at,
                               "a network may have 1,048,576 nodes at most; use a smaller one");
        total *= MAX(size.number, 1);
        shape->sizes[shape->rank++] = (uint32_t)size.number;
    }
    return true;
}

static bool make_parts(struct interpreter *interp, const struct shape *shape, size_t level,
                       struct occam_value *value)
{
    if (level == shape->rank) {
        *value = (struct occam_value){.number = (int64_t)interp->parts.count,
                                      .kind = (uint8_t)shape->kind};
        return interp_spend(interp, 1) &&
               (array_push(&interp->parts, (struct occam_part){.id = NET_NONE}) ||
                interp_no_memory(interp));
    }
    if (!interp_new_array(interp, shape->sizes[level], value))
        return false;
    value->rank = (uint8_t)(shape->rank - level);
    for (uint32_t i = 0; i < value->count; i++) {
        struct occam_value item;
        if (!make_parts(interp, shape, level + 1, &item))
            return false;
        *interp_cell(interp, *value, i) = item;
    }
    return true;
}

static bool bind_parts(struct interpreter *interp, const struct shape *shape,
                       const struct occam_token *name)
{
    const size_t first = interp->parts.count;
    struct occam_value whole;
    if (!make_parts(interp, shape, 0, &whole))
        return false;
    for (size_t i = first; i < interp->parts.count; i++) {
        struct occam_part *part = &interp->parts.items[i];
        part->declared = name;
        part->whole = whole;
        part->is_node = shape->kind == OCCAM_NODE;
        part->index = (uint32_t)(i - first);
    }
    interp->kept_cells = interp->cells.count;
    return interp_bind(interp, name->spelling, whole);
}

static bool declare_parts(struct interpreter *interp, const struct occam_token *keyword)
{
    struct shape shape = {.kind = token_is(keyword, "NODE")   ? OCCAM_NODE
                                  : token_is(keyword, "EDGE") ? OCCAM_EDGE
                                                              : OCCAM_ARC};
    const bool is_known = read_sizes(interp, &shape);
    if (is_known && interp->token != keyword)
        return interp_expected(interp, keyword->text);
    interp->token = keyword + 1;
    do {
        const struct occam_token *name = interp->token;
        if (name->kind != LEXEME_WORD)
            return interp_expected(interp, "a name");
        if (!(is_known ? bind_parts(interp, &shape, name) : bind_unknown(interp, name)))
            return false;
        interp->token++;
    } while (interp_take(interp, ","));
    return interp_expect(interp, ":") && interp_expect_end(interp);
}

static bool abbreviate(struct interpreter *interp, const struct occam_token *keyword)
{
    const struct occam_token *name = keyword - 1;
    if (keyword == interp->token || name->kind != LEXEME_WORD)
        return interp_fail(interp, keyword, "expected a name before %s", keyword->text);
    struct occam_value value;
    interp->token = keyword + 1;
    if (token_is(keyword, "RETYPES"))
        interp_set_error(interp, keyword, "RETYPES is not supported; write the value after IS");
    else if (occam_expression(interp, &value) && interp_expect(interp, ":") &&
             interp_expect_end(interp))
        return interp_bind(interp, name->spelling, value);
    return bind_unknown(interp, name);
}

static bool note_missing_include(struct interpreter *interp, const struct occam_token *name)
{
    if (strcasecmp(path_name(name->text + 1), "occonf.inc\"") == 0)
        return bind_constants(interp);
    if (interp->network != NO_LINE && interp->depth > 0 && !interp->is_mapping)
        return interp_fail(interp, name,
                           "cannot find %.200s, which is part of the NETWORK; name its folder "
                           "with -I or in ISEARCH",
                           name->text);
    /* Prefer to report a missing file of the user's, and not one of the toolset's. */
    static const char *const headers[] = {"\"hostio.inc\"", "\"streamio.inc\"", NULL};
    if (!interp->missing || token_is_one_of(interp->missing, headers))
        interp->missing = name;
    interp->missing_count += !token_is_one_of(name, headers);
    return true;
}

static const char *const routines[] = {"PROC", "FUNCTION", "PROTOCOL", "TYPE", NULL};
static const char *const hardware[] = {"NODE", "EDGE", "ARC", NULL};

bool occam_is_declaration(const struct interpreter *interp, size_t line)
{
    const struct occam_token *first = script_tokens(&interp->script, line);
    const struct occam_token *last = first + interp->script.lines.items[line].count - 1;
    if (token_is_one_of(first, (const char *[]){"SET", "CONNECT", "MAP", "DO", "IF", NULL}))
        return false;
    return first->kind == LEXEME_DIRECTIVE || token_is(first, "VAL") || token_is(last, ":") ||
           token_is_one_of(occam_skip_to(first, routines), routines) ||
           token_is_one_of(occam_skip_to(first, hardware), hardware);
}

bool occam_declare(struct interpreter *interp, size_t index)
{
    static const char *const abbreviations[] = {"IS", "RETYPES", NULL};
    const struct occam_line *line = &interp->script.lines.items[index];
    if (!interp_go_to(interp, index))
        return false;
    const struct occam_token *first = interp->token, *keyword = occam_skip_to(first, routines);
    if (token_is_one_of(keyword, routines))
        return bind_software(interp, keyword + 1);
    if (line->next > index + 1 && !token_is(first + line->count - 1, "VALOF"))
        return interp_fail(interp, script_tokens(&interp->script, index + 1),
                           "this is indented under a declaration; line it up with that");
    if (first->kind == LEXEME_DIRECTIVE)
        return !line->is_missing_include || note_missing_include(interp, first + 1);
    if (token_is_one_of(keyword = occam_skip_to(first, abbreviations), abbreviations))
        return abbreviate(interp, keyword);
    if (token_is_one_of(keyword = occam_skip_to(first, hardware), hardware))
        return declare_parts(interp, keyword);
    if (token_is(first, "VAL"))
        return interp_fail(interp, first, "expected a line like: VAL n IS 4 :");
    if (token_is(first, "PLACE"))
        return true;
    for (const struct occam_token *name = first; name->kind != LEXEME_END; name++)
        if (name->kind == LEXEME_WORD && (token_is(name + 1, ",") || token_is(name + 1, ":")) &&
            !bind_software(interp, name))
            return false;
    return true;
}
