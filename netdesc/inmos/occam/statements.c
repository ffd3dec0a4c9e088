/* Runs occam's sections, blocks and replicators.
 * script    = { declaration | (NETWORK | MAPPING | CONFIG) [ name ] block ":" }
 * statement = { declaration } (DO [ replicator ] block | IF [ replicator ] choices | SET ... | ...)
 * choice    = { declaration } (expression block | IF [ replicator ] choices)
 * A block is the lines that are indented under one. */
#include "netdesc/inmos/occam/interpreter.h"

/* `is_chosen` is NULL in a block of statements. Among choices, it tells when one has been taken. */
static bool run_block(struct interpreter *interp, size_t parent, bool *is_chosen);

/* replicator = name "=" expression FOR expression */
static bool run_replicated(struct interpreter *interp, size_t line, bool *is_chosen)
{
    const struct occam_token *name = interp->token;
    if (name->kind == LEXEME_END)
        return run_block(interp, line, is_chosen);
    if (name->kind != LEXEME_WORD)
        return interp_expected(interp, "a replicator, such as i = 0 FOR 4");
    interp->token++;
    struct occam_value base, count;
    if (!interp_expect(interp, "=") || !occam_expression_of(interp, OCCAM_NUMBER, &base) ||
        !interp_expect(interp, "FOR") || !occam_expression_of(interp, OCCAM_NUMBER, &count) ||
        !interp_expect_end(interp))
        return false;
    if (count.number < 0)
        return interp_fail(interp, name, "this replicator's count is %lld; make it 0 or more",
                           (long long)count.number);
    interp->token = name;
    /* Replicators that multiply to too much are refused now, and not after seconds of work. A round
     * costs a step, and so does its first line. An IF may stop at any round. */
    const uint64_t outer_repeats = interp->repeats;
    const uint64_t rounds = (uint64_t)MIN(count.number, NET_MAX_STEPS + 1);
    interp->repeats = is_chosen ? 1 : MAX(outer_repeats, 1) * rounds;
    bool ok = interp_spend(interp, 2 * interp->repeats > NET_MAX_STEPS ? UINT64_MAX : rounds);
    if (ok && (base.number < INT32_MIN || base.number > INT32_MAX - count.number + 1))
        return interp_fail(interp, name, "this replicator overflows; use smaller numbers");
    const struct occam_scope scope = interp_scope(interp);
    for (int64_t i = 0; ok && i < count.number && !(is_chosen && *is_chosen); i++) {
        ok = interp_bind(interp, name->spelling, occam_int(base.number + i)) &&
             run_block(interp, line, is_chosen);
        interp_leave(interp, scope);
    }
    interp->repeats = outer_repeats;
    return ok;
}

static bool run_choice(struct interpreter *interp, size_t line, bool *is_chosen)
{
    struct occam_value condition;
    if (interp_take(interp, "IF"))
        return run_replicated(interp, line, is_chosen);
    if (!occam_expression_of(interp, OCCAM_BOOL, &condition) || !interp_expect_end(interp))
        return false;
    *is_chosen = condition.number;
    const uint64_t repeats = interp->repeats;
    interp->repeats = 1; /* the condition may seldom hold, so ignore the outer counts */
    const bool ok = !*is_chosen || run_block(interp, line, NULL);
    interp->repeats = repeats;
    return ok;
}

static bool run_action(struct interpreter *interp)
{
    if (interp_take(interp, "SET"))
        return occam_set(interp);
    if (interp_take(interp, interp->is_mapping ? "MAP" : "CONNECT"))
        return interp->is_mapping ? occam_map(interp) : occam_connect(interp);
    if (token_is(interp->token, "STOP"))
        return interp_fail(interp, interp->token,
                           "the description reaches this STOP; check the conditions above it");
    return interp_take(interp, "SKIP") ||
           interp_expected(interp, interp->is_mapping
                                       ? "DO, IF, MAP, SET, SKIP or a declaration"
                                       : "DO, IF, SET, CONNECT, SKIP or a declaration");
}

static bool run_statement(struct interpreter *interp, size_t line)
{
    const struct occam_token *first = interp->token;
    bool is_chosen = false;
    if (interp_take(interp, "DO"))
        return run_replicated(interp, line, NULL);
    if (interp_take(interp, "IF"))
        return run_replicated(interp, line, &is_chosen) &&
               (is_chosen || interp_fail(interp, first,
                                         "no choice of this IF is true; add TRUE, with SKIP "
                                         "under it"));
    return run_action(interp) && interp_expect_end(interp) &&
           (interp->script.lines.items[line].next == line + 1 ||
            interp_fail(interp, script_tokens(&interp->script, line + 1),
                        "this is indented too far; line it up with the %s above it", first->text));
}

static bool run_lines(struct interpreter *interp, size_t parent, bool *is_chosen)
{
    const struct occam_line *lines = interp->script.lines.items;
    const struct occam_scope scope = interp_scope(interp);
    for (size_t line = parent + 1; line < lines[parent].next && !(is_chosen && *is_chosen);
         line = lines[line].next) {
        if (lines[line].indent != lines[parent + 1].indent)
            return interp_fail(interp, script_tokens(&interp->script, line),
                               "this lines up with nothing above it; indent by two spaces for "
                               "each level, and count a tab as up to eight");
        if (occam_is_declaration(interp, line)) {
            if (!occam_declare(interp, line))
                return false;
            continue;
        }
        if (!interp_go_to(interp, line) ||
            !(is_chosen ? run_choice(interp, line, is_chosen) : run_statement(interp, line)))
            return false;
        interp_leave(interp, scope);
    }
    return true;
}

static bool run_block(struct interpreter *interp, size_t parent, bool *is_chosen)
{
    const struct occam_scope scope = interp_scope(interp);
    if (!interp_nest(interp))
        return false;
    const bool ok = run_lines(interp, parent, is_chosen);
    interp->depth--;
    interp_leave(interp, scope);
    return ok;
}

/* The network does not depend on the MAPPING, so its errors are only warnings. */
static bool run_mapping(struct interpreter *interp, size_t line)
{
    interp->is_mapping = true;
    const bool ok = run_block(interp, line, NULL);
    interp->is_mapping = false;
    const struct occam_token *at = interp->error.at;
    if (!ok && !interp->error.is_fatal && !strstr(interp->error.text, "ISEARCH"))
        source_warn(interp_source(interp, at), at->at, interp->warnings, "%s", interp->error.text);
    return ok || !interp->error.is_fatal;
}

/* Runs only as far as the outermost process, beside which the monitors go. */
static bool run_config(struct interpreter *interp, size_t config)
{
    const struct occam_line *lines = interp->script.lines.items;
    const struct occam_scope scope = interp_scope(interp);
    size_t line = config + 1;
    for (; line < lines[config].next && occam_is_declaration(interp, line); line = lines[line].next)
        if (!occam_declare(interp, line))
            return false;
    interp->process = line < lines[config].next ? line : NO_LINE;
    for (size_t i = interp->bindings.count; i > 0; i--) {
        const struct occam_binding binding = interp->bindings.items[i - 1];
        if (interp->visible[binding.spelling] == i && !array_push(&interp->in_config, binding))
            return interp_no_memory(interp);
    }
    interp->kept_cells = interp->cells.count;
    interp_leave(interp, scope);
    return true;
}

static bool run_section(struct interpreter *interp, size_t line, size_t *mapping)
{
    const struct script *script = &interp->script;
    const struct occam_token *keyword = interp->token;
    size_t *seen = token_is(keyword, "NETWORK")   ? &interp->network
                   : token_is(keyword, "CONFIG")  ? &interp->config
                   : token_is(keyword, "MAPPING") ? mapping
                                                  : NULL;
    if (token_is(keyword, "PLACED") || token_is(keyword, "PROCESSOR"))
        return interp_fail(interp, keyword,
                           "the early toolsets' %s outside a CONFIG is not supported; describe "
                           "the hardware in a NETWORK, or give a map or an ispy listing",
                           keyword->text);
    if (!seen)
        return interp_expected(interp, "NETWORK, MAPPING, CONFIG or a declaration");
    if (*seen != NO_LINE)
        return interp_fail(interp, keyword, "there is a %s already; keep one", keyword->text);
    *seen = line;
    interp->token += keyword[1].kind == LEXEME_WORD ? 2 : 1;
    if (!interp_expect_end(interp) || !(seen == mapping           ? run_mapping(interp, line)
                                        : seen == &interp->config ? run_config(interp, line)
                                                                  : run_block(interp, line, NULL)))
        return false;
    const size_t next = script->lines.items[line].next;
    return (next < script->lines.count && token_is(script_tokens(script, next), ":")) ||
           interp_fail(interp, keyword,
                       "this %s is not closed; indent all of it, and end it with a line that "
                       "holds ':'",
                       keyword->text);
}

bool occam_run(struct interpreter *interp)
{
    const struct script *script = &interp->script;
    size_t mapping = interp->network = interp->config = interp->process = NO_LINE;
    bool ok = occam_predefine(interp);
    for (size_t line = 0; ok && line < script->lines.count; line = script->lines.items[line].next)
        ok = occam_is_declaration(interp, line)
                 ? occam_declare(interp, line)
                 : interp_go_to(interp, line) && run_section(interp, line, &mapping);
    return ok;
}
