/* script    = { declaration | (NETWORK | MAPPING | CONFIG) [ name ] block ":" }
 * statement = { declaration } (DO [ replicator ] block | IF [ replicator ] choices | SET ... | ...)
 * choice    = { declaration } (expression block | IF [ replicator ] choices)
 * A block is the lines that are indented under one. */
#include "netdesc/inmos/occam/interpreter.h"

/* `is_chosen` is NULL in a block of statements. Among choices, it tells when one has been taken. */
static bool run_block(struct machine *machine, size_t parent, bool *is_chosen);

/* replicator = name "=" expression FOR expression */
static bool run_replicated(struct machine *machine, size_t line, bool *is_chosen)
{
    const struct occam_token *name = machine->token;
    if (name->kind == LEXEME_END)
        return run_block(machine, line, is_chosen);
    if (name->kind != LEXEME_WORD)
        return machine_expected(machine, "a replicator, such as i = 0 FOR 4");
    machine->token++;
    struct occam_value base, count;
    if (!machine_expect(machine, "=") || !occam_expression_of(machine, SORT_NUMBER, &base) ||
        !machine_expect(machine, "FOR") || !occam_expression_of(machine, SORT_NUMBER, &count) ||
        !machine_expect_end(machine))
        return false;
    if (count.number < 0)
        return machine_fail(machine, name, "this replicator's count is %lld; make it 0 or more",
                            (long long)count.number);
    machine->token = name;
    /* Replicators that multiply to too much are refused now, and not after seconds of work. A round
     * costs a step, and so does its first line. An IF may stop at any round. */
    const uint64_t outer_repeats = machine->repeats;
    const uint64_t rounds = (uint64_t)MIN(count.number, NET_MAX_STEPS + 1);
    machine->repeats = is_chosen ? 1 : MAX(outer_repeats, 1) * rounds;
    bool ok = machine_spend(machine, 2 * machine->repeats > NET_MAX_STEPS ? UINT64_MAX : rounds);
    if (ok && (base.number < INT32_MIN || base.number > INT32_MAX - count.number + 1))
        return machine_fail(machine, name, "this replicator overflows; use smaller numbers");
    const struct occam_scope scope = machine_scope(machine);
    for (int64_t i = 0; ok && i < count.number && !(is_chosen && *is_chosen); i++) {
        ok = machine_bind(machine, name->spelling, occam_int(base.number + i)) &&
             run_block(machine, line, is_chosen);
        machine_leave(machine, scope);
    }
    machine->repeats = outer_repeats;
    return ok;
}

static bool run_choice(struct machine *machine, size_t line, bool *is_chosen)
{
    struct occam_value condition;
    if (machine_take(machine, "IF"))
        return run_replicated(machine, line, is_chosen);
    if (!occam_expression_of(machine, SORT_BOOL, &condition) || !machine_expect_end(machine))
        return false;
    *is_chosen = condition.number;
    const uint64_t repeats = machine->repeats;
    machine->repeats = 1; /* the condition may seldom hold */
    const bool ok = !*is_chosen || run_block(machine, line, NULL);
    machine->repeats = repeats;
    return ok;
}

static bool run_action(struct machine *machine)
{
    if (machine_take(machine, "SET"))
        return occam_set(machine);
    if (machine_take(machine, machine->is_mapping ? "MAP" : "CONNECT"))
        return machine->is_mapping ? occam_map(machine) : occam_connect(machine);
    if (spells(machine->token, "STOP"))
        return machine_fail(machine, machine->token,
                            "the description reaches this STOP; check the conditions above it");
    return machine_take(machine, "SKIP") ||
           machine_expected(machine, machine->is_mapping
                                         ? "DO, IF, MAP, SET, SKIP or a declaration"
                                         : "DO, IF, SET, CONNECT, SKIP or a declaration");
}

static bool run_statement(struct machine *machine, size_t line)
{
    const struct occam_token *first = machine->token;
    bool is_chosen = false;
    if (machine_take(machine, "DO"))
        return run_replicated(machine, line, NULL);
    if (machine_take(machine, "IF"))
        return run_replicated(machine, line, &is_chosen) &&
               (is_chosen || machine_fail(machine, first,
                                          "no choice of this IF is true; add TRUE, with SKIP "
                                          "under it"));
    return run_action(machine) && machine_expect_end(machine) &&
           (machine->script.lines.items[line].next == line + 1 ||
            machine_fail(machine, script_tokens(&machine->script, line + 1),
                         "this is indented too far; line it up with the %s above it", first->text));
}

static bool run_lines(struct machine *machine, size_t parent, bool *is_chosen)
{
    const struct occam_line *lines = machine->script.lines.items;
    const struct occam_scope scope = machine_scope(machine);
    for (size_t line = parent + 1; line < lines[parent].next && !(is_chosen && *is_chosen);
         line = lines[line].next) {
        if (lines[line].indent != lines[parent + 1].indent)
            return machine_fail(machine, script_tokens(&machine->script, line),
                                "this lines up with nothing above it; indent by two spaces for "
                                "each level, and count a tab as up to eight");
        if (occam_is_declaration(machine, line)) {
            if (!occam_declare(machine, line))
                return false;
            continue;
        }
        if (!machine_go_to(machine, line) ||
            !(is_chosen ? run_choice(machine, line, is_chosen) : run_statement(machine, line)))
            return false;
        machine_leave(machine, scope);
    }
    return true;
}

static bool run_block(struct machine *machine, size_t parent, bool *is_chosen)
{
    const struct occam_scope scope = machine_scope(machine);
    if (!machine_nest(machine))
        return false;
    const bool ok = run_lines(machine, parent, is_chosen);
    machine->depth--;
    machine_leave(machine, scope);
    return ok;
}

/* The network is whole without it, so its mistakes are only warned of. */
static bool run_mapping(struct machine *machine, size_t line)
{
    machine->is_mapping = true;
    const bool ok = run_block(machine, line, NULL);
    machine->is_mapping = false;
    const struct occam_token *at = machine->fault.at;
    if (!ok && !machine->fault.is_fatal && !strstr(machine->fault.text, "ISEARCH"))
        source_warn(machine_source(machine, at), at->at, machine->warnings, "%s",
                    machine->fault.text);
    return ok || !machine->fault.is_fatal;
}

/* Only as far as the outermost process, beside which the monitors go. */
static bool run_config(struct machine *machine, size_t config)
{
    const struct occam_line *lines = machine->script.lines.items;
    const struct occam_scope scope = machine_scope(machine);
    size_t line = config + 1;
    for (; line < lines[config].next && occam_is_declaration(machine, line);
         line = lines[line].next)
        if (!occam_declare(machine, line))
            return false;
    machine->process = line < lines[config].next ? line : NO_LINE;
    for (size_t i = machine->bindings.count; i > 0; i--) {
        const struct occam_binding binding = machine->bindings.items[i - 1];
        if (machine->visible[binding.spelling] == i && !array_push(&machine->in_config, binding))
            return machine_no_memory(machine);
    }
    machine->kept_cells = machine->cells.count;
    machine_leave(machine, scope);
    return true;
}

static bool run_section(struct machine *machine, size_t line, size_t *mapping)
{
    const struct script *script = &machine->script;
    const struct occam_token *keyword = machine->token;
    size_t *seen = spells(keyword, "NETWORK")   ? &machine->network
                   : spells(keyword, "CONFIG")  ? &machine->config
                   : spells(keyword, "MAPPING") ? mapping
                                                : NULL;
    if (spells(keyword, "PLACED") || spells(keyword, "PROCESSOR"))
        return machine_fail(machine, keyword,
                            "the early toolsets' %s outside a CONFIG is not supported; describe "
                            "the hardware in a NETWORK, or give a map or an ispy listing",
                            keyword->text);
    if (!seen)
        return machine_expected(machine, "NETWORK, MAPPING, CONFIG or a declaration");
    if (*seen != NO_LINE)
        return machine_fail(machine, keyword, "there is a %s already; keep one", keyword->text);
    *seen = line;
    machine->token += keyword[1].kind == LEXEME_WORD ? 2 : 1;
    if (!machine_expect_end(machine) ||
        !(seen == mapping            ? run_mapping(machine, line)
          : seen == &machine->config ? run_config(machine, line)
                                     : run_block(machine, line, NULL)))
        return false;
    const size_t next = script->lines.items[line].next;
    return (next < script->lines.count && spells(script_tokens(script, next), ":")) ||
           machine_fail(machine, keyword,
                        "this %s is not closed; indent all of it, and end it with a line that "
                        "holds ':'",
                        keyword->text);
}

bool occam_run(struct machine *machine)
{
    const struct script *script = &machine->script;
    size_t mapping = machine->network = machine->config = machine->process = NO_LINE;
    bool ok = occam_predefine(machine);
    for (size_t line = 0; ok && line < script->lines.count; line = script->lines.items[line].next)
        ok = occam_is_declaration(machine, line)
                 ? occam_declare(machine, line)
                 : machine_go_to(machine, line) && run_section(machine, line, &mapping);
    return ok;
}
