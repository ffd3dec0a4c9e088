/* Parses a file of rules, and checks the types in their expressions.
 *
 * rule       = "problem" text ["description" text] ("find" name "type" "point_to_point")+
 *              ["where" expression] "severity" expression ["threshold" number] ";"
 * expression = operand (operator operand)*, by precedence climbing
 * operand    = number | text | global | name "." field | function "(" expression, ... ")"
 *            | "(" expression ")" | "-" operand | "not" comparison */
#include "base/file.h"
#include "base/text.h"
#include "host/analysis/rules/evaluator.h"
#include "host/analysis/rules/tokens.h"

#include <ctype.h>
#include <stdlib.h>

#define SHIPPED "share/vpmt/problems.rules"

enum { MOST_BYTES = 1 << 20, MOST_DEPTH = 64, MOST_TERMS = 1000 };
enum { OR, AND, COMPARISON, SUM, PRODUCT, OPERAND };

static const struct operator_row {
    const char *text;
    int precedence;
    enum term_kind kind;
    bool swaps;
} operators[] = {
    {"or", OR, TERM_OR, false},
    {"and", AND, TERM_AND, false},
    {"=", COMPARISON, TERM_EQUAL, false},
    {"==", COMPARISON, TERM_EQUAL, false},
    {"eq", COMPARISON, TERM_EQUAL, false},
    {"!=", COMPARISON, TERM_UNEQUAL, false},
    {"<>", COMPARISON, TERM_UNEQUAL, false},
    {"ne", COMPARISON, TERM_UNEQUAL, false},
    {"<", COMPARISON, TERM_LESS, false},
    {">", COMPARISON, TERM_LESS, true},
    {"<=", COMPARISON, TERM_AT_MOST, false},
    {">=", COMPARISON, TERM_AT_MOST, true},
    {"+", SUM, TERM_ADD, false},
    {"-", SUM, TERM_SUBTRACT, false},
    {"*", PRODUCT, TERM_MULTIPLY, false},
    {"/", PRODUCT, TERM_DIVIDE, false},
};

struct rule_parser {
    struct tokens tokens;
    struct rules *rules;
    const char *operations[RULE_OPERATIONS]; /* their names */
    unsigned operation_count, depth;
    size_t first_term; /* of the present rule */
};

static bool parse_from(struct rule_parser *parser, int precedence, uint32_t *term);

static const struct term *term_at(const struct rule_parser *parser, uint32_t term)
{
    return &parser->rules->terms.items[term];
}

static bool add(struct rule_parser *parser, struct term term, uint32_t *index)
{
    *index = (uint32_t)parser->rules->terms.count;
    if (*index - parser->first_term == MOST_TERMS)
        return tokens_fail(&parser->tokens, parser->tokens.at, "a rule may have %d terms; split it",
                           MOST_TERMS);
    return array_push(&parser->rules->terms, term) || fail_memory(parser->tokens.error);
}

static bool check_type(struct rule_parser *parser, const char *at, uint32_t term,
                       enum value_type type)
{
    static const char *const names[] = {"a number", "a text", "a condition"};
    const enum value_type actual = term_at(parser, term)->type;
    return actual == type || tokens_fail(&parser->tokens, at, "this is %s, but %s is needed here",
                                         names[actual], names[type]);
}

static bool parse_typed(struct rule_parser *parser, int precedence, enum value_type type,
                        uint32_t *term)
{
    const char *at = parser->tokens.at;
    return parse_from(parser, precedence, term) && check_type(parser, at, *term, type);
}

static bool add_operator(struct rule_parser *parser, enum term_kind kind, enum value_type type,
                         uint32_t left, uint32_t right, uint32_t *term)
{
    const unsigned uses = term_at(parser, left)->uses | term_at(parser, right)->uses;
    return add(parser, (struct term){kind, type, uses, .left = left, .right = right}, term);
}

static bool find_name(struct tokens *tokens, const char *const *names, size_t count,
                      const char *what, uint32_t *index)
{
    struct suggestion suggestion = {.typed = tokens->text};
    for (*index = 0; *index < count; ++*index) {
        if (tokens_are_at(tokens, names[*index]))
            return tokens_next(tokens);
        suggestion_offer(&suggestion, names[*index]);
    }
    if (suggestion.best)
        return tokens_fail(tokens, tokens->at, "'%s' is not %s; did you mean '%s'?", tokens->text,
                           what, suggestion.best);
    return tokens_fail(tokens, tokens->at, "'%s' is not %s, such as %s", tokens->text, what,
                       names[count / 2 - 1]);
}

static bool parse_call(struct rule_parser *parser, enum term_kind kind, uint32_t *term)
{
    struct tokens *tokens = &parser->tokens;
    uint32_t left, right;
    if (!tokens_next(tokens) || !tokens_expect(tokens, "(") ||
        !parse_typed(parser, OR, TYPE_NUMBER, &left))
        return false;
    right = left;
    return (kind == TERM_ABS ||
            (tokens_expect(tokens, ",") && parse_typed(parser, OR, TYPE_NUMBER, &right))) &&
           tokens_expect(tokens, ")") && add_operator(parser, kind, TYPE_NUMBER, left, right, term);
}

static bool parse_word(struct rule_parser *parser, uint32_t *term)
{
    static const char *const functions[] = {"abs", "min", "max"};
    struct tokens *tokens = &parser->tokens;
    uint32_t index;
    for (unsigned i = 0; i < parser->operation_count; i++)
        if (tokens_are_at(tokens, parser->operations[i]))
            return tokens_next(tokens) && tokens_expect(tokens, ".") &&
                   find_name(tokens, field_names, FIELD_COUNT, "a field", &index) &&
                   add(parser,
                       (struct term){TERM_FIELD, field_type(index), 1U << i, .index = index}, term);
    for (unsigned i = 0; i < COUNT_OF(functions); i++)
        if (tokens_are_at(tokens, functions[i]))
            return parse_call(parser, TERM_ABS + i, term);
    if (*tokens->end == '.')
        return tokens_fail(tokens, tokens->at,
                           "this rule has no operation '%s'; add 'find %s type point_to_point'",
                           tokens->text, tokens->text);
    return find_name(tokens, global_names, GLOBAL_COUNT, "a global value", &index) &&
           add(parser, (struct term){TERM_GLOBAL, TYPE_NUMBER, .index = index}, term);
}

static bool parse_operand(struct rule_parser *parser, uint32_t *term)
{
    struct tokens *tokens = &parser->tokens;
    if (tokens_are_at(tokens, "not"))
        return tokens_next(tokens) && parse_typed(parser, COMPARISON, TYPE_TRUTH, term) &&
               add_operator(parser, TERM_NOT, TYPE_TRUTH, *term, *term, term);
    if (tokens_are_at(tokens, "-"))
        return tokens_next(tokens) && parse_typed(parser, OPERAND, TYPE_NUMBER, term) &&
               add_operator(parser, TERM_NEGATE, TYPE_NUMBER, *term, *term, term);
    if (tokens_are_at(tokens, "("))
        return tokens_next(tokens) && parse_from(parser, OR, term) && tokens_expect(tokens, ")");
    if (tokens->kind == TOKEN_WORD)
        return parse_word(parser, term);
    if (tokens->kind == TOKEN_NUMBER)
        return add(parser, (struct term){TERM_NUMBER, TYPE_NUMBER, .number = tokens->number},
                   term) &&
               tokens_next(tokens);
    if (tokens->kind != TOKEN_TEXT)
        return tokens_fail(tokens, tokens->at,
                           "a value is missing here, such as 0.5 or total_time");
    const uint32_t text = names_add(&parser->rules->texts, tokens->text);
    return add(parser, (struct term){TERM_TEXT, TYPE_TEXT, .index = text}, term) &&
           tokens_next(tokens);
}

static const struct operator_row *find_operator(const struct tokens *tokens, int precedence)
{
    for (size_t i = 0; i < COUNT_OF(operators); i++)
        if (operators[i].precedence >= precedence && tokens_are_at(tokens, operators[i].text))
            return &operators[i];
    return NULL;
}

static bool parse_from(struct rule_parser *parser, int precedence, uint32_t *term)
{
    struct tokens *tokens = &parser->tokens;
    const char *at = tokens->at;
    if (parser->depth == MOST_DEPTH)
        return tokens_fail(tokens, at, "expressions may nest %d deep; simplify this one",
                           MOST_DEPTH);
    parser->depth++;
    bool ok = parse_operand(parser, term);
    for (const struct operator_row *row; ok && (row = find_operator(tokens, precedence));) {
        const bool is_equality = row->kind == TERM_EQUAL || row->kind == TERM_UNEQUAL;
        const enum value_type type = is_equality                    ? term_at(parser, *term)->type
                                     : row->precedence < COMPARISON ? TYPE_TRUTH
                                                                    : TYPE_NUMBER;
        uint32_t right;
        ok =
            check_type(parser, at, *term, type) && tokens_next(tokens) &&
            parse_typed(parser, row->precedence + 1, type, &right) &&
            add_operator(parser, row->kind, row->precedence > COMPARISON ? TYPE_NUMBER : TYPE_TRUTH,
                         row->swaps ? right : *term, row->swaps ? *term : right, term);
    }
    parser->depth--;
    return ok;
}

static bool parse_text(struct rule_parser *parser, const char **text)
{
    struct tokens *tokens = &parser->tokens;
    if (tokens->kind != TOKEN_TEXT || !tokens->text[0])
        return tokens_fail(tokens, tokens->at, "a text in double quotes is missing here");
    *text = names_keep(&parser->rules->texts, tokens->text);
    return tokens_next(tokens);
}

/* "Late sender" is the kind late_sender. */
static const char *kind_of(struct rule_parser *parser, const char *name)
{
    char kind[sizeof parser->tokens.text];
    size_t i = 0;
    for (; name[i]; i++)
        kind[i] = (char)(name[i] == ' ' || name[i] == '-' ? '_' : tolower((unsigned char)name[i]));
    kind[i] = '\0';
    return names_keep(&parser->rules->texts, kind);
}

/* Gates and scripts tell findings apart by their kind. */
static bool parse_name(struct rule_parser *parser, struct rule *rule)
{
    const char *at = parser->tokens.at;
    if (!parse_text(parser, &rule->name))
        return false;
    rule->kind = kind_of(parser, rule->name);
    return finding_id_of(rule->kind) == FINDING_OF_RULE ||
           tokens_fail(&parser->tokens, at, "'%s' is a built-in finding; choose another name",
                       rule->kind);
}

static bool parse_find(struct rule_parser *parser)
{
    struct tokens *tokens = &parser->tokens;
    if (parser->operation_count == RULE_OPERATIONS)
        return tokens_fail(tokens, tokens->at,
                           "a rule finds one or two operations; remove this one");
    if (!tokens_expect(tokens, "find"))
        return false;
    if (tokens->kind != TOKEN_WORD ||
        (parser->operation_count > 0 && tokens_are_at(tokens, parser->operations[0])))
        return tokens_fail(tokens, tokens->at,
                           "the operation needs a name of its own, such as a or b");
    parser->operations[parser->operation_count++] = names_keep(&parser->rules->texts, tokens->text);
    return tokens_next(tokens) && tokens_expect(tokens, "type") &&
           tokens_expect(tokens, "point_to_point");
}

static bool add_conditions(const struct rules *rules, struct rule *rule, uint32_t term)
{
    const struct term *at = &rules->terms.items[term];
    if (at->kind == TERM_AND)
        return add_conditions(rules, rule, at->left) && add_conditions(rules, rule, at->right);
    if (rule->condition_count == RULE_MOST_CONDITIONS)
        return false;
    rule->conditions[rule->condition_count++] = term;
    return true;
}

static bool parse_where(struct rule_parser *parser, struct rule *rule)
{
    struct tokens *tokens = &parser->tokens;
    const char *at = tokens->at;
    uint32_t term;
    return tokens_next(tokens) && parse_typed(parser, OR, TYPE_TRUTH, &term) &&
           (add_conditions(parser->rules, rule, term) ||
            tokens_fail(tokens, at, "a rule may have %d conditions; split it",
                        RULE_MOST_CONDITIONS));
}

static bool parse_threshold(struct tokens *tokens, struct rule *rule)
{
    if (!tokens_next(tokens))
        return false;
    if (tokens->kind != TOKEN_NUMBER)
        return tokens_fail(tokens, tokens->at, "a number is missing here, such as 1%%");
    rule->threshold = tokens->number;
    return tokens_next(tokens);
}

static bool parse_rule(struct rule_parser *parser, struct rule *rule)
{
    struct tokens *tokens = &parser->tokens;
    parser->operation_count = 0;
    parser->first_term = parser->rules->terms.count;
    bool ok = tokens_expect(tokens, "problem") && parse_name(parser, rule) &&
              (!tokens_are_at(tokens, "description") ||
               (tokens_next(tokens) && parse_text(parser, &rule->description)));
    while (ok && (parser->operation_count == 0 || tokens_are_at(tokens, "find")))
        ok = parse_find(parser);
    rule->operation_count = parser->operation_count;
    return ok && (!tokens_are_at(tokens, "where") || parse_where(parser, rule)) &&
           tokens_expect(tokens, "severity") &&
           parse_typed(parser, OR, TYPE_NUMBER, &rule->severity) &&
           (!tokens_are_at(tokens, "threshold") || parse_threshold(tokens, rule)) &&
           tokens_expect(tokens, ";");
}

static bool add_rule(struct rule_parser *parser, struct rule rule)
{
    struct rules *rules = parser->rules;
    for (size_t i = 0; i < rules->list.count; i++) {
        if (rules->list.items[i].kind == rule.kind) {
            rules->list.items[i] = rule;
            return true;
        }
    }
    return array_push(&rules->list, rule);
}

bool rules_load(struct rules *rules, const char *path, struct error *error)
{
    struct source source;
    if (!source_read(&source, path, MOST_BYTES, error))
        return false;
    struct rule_parser parser = {{&source, error, .end = source.text}, .rules = rules};
    bool ok = tokens_next(&parser.tokens) &&
              (parser.tokens.kind != TOKEN_END ||
               fail(error, "%s holds no rule; check the path, or start one with: problem \"NAME\"",
                    path));
    while (ok && parser.tokens.kind != TOKEN_END) {
        struct rule rule = {.description = "", .file = names_keep(&rules->texts, path)};
        ok = parse_rule(&parser, &rule) &&
             ((add_rule(&parser, rule) && !rules->texts.failed) || fail_memory(error));
    }
    source_free(&source);
    return ok;
}

bool rules_load_shipped(struct rules *rules, struct error *error)
{
    char *path = path_in_prefix(SHIPPED);
    const bool ok = path ? rules_load(rules, path, error) : fail_memory(error);
    free(path);
    return ok;
}

void rules_free(struct rules *rules)
{
    free(rules->list.items);
    free(rules->terms.items);
    names_free(&rules->texts);
    *rules = (struct rules){0};
}
