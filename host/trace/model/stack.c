#include "host/trace/model/stack.h"

#include <stdlib.h>
#include <string.h>

static bool is_same(const struct stack_frame *a, const struct stack_frame *b)
{
    return a->kind == b->kind && a->function == b->function && a->file == b->file &&
           a->line == b->line && a->function_line == b->function_line && a->caller == b->caller;
}

uint32_t stack_add(struct stack_table *table, struct names *texts, struct stack_frame frame)
{
    frame.function = names_keep(texts, frame.function);
    frame.file = names_keep(texts, frame.file ? frame.file : "");
    frame.depth = frame.caller ? table->frames.items[frame.caller - 1].depth + 1 : 1;
    if (frame.depth > STACK_MOST_FRAMES)
        return 0;
    struct hash_search search = {.hash = hash_of_number((uint64_t)frame.caller << 32 | frame.line) ^
                                         hash_of_number((uintptr_t)frame.function)};
    for (uint32_t stack; (stack = hash_next(&table->index, &search));)
        if (is_same(&table->frames.items[stack - 1], &frame))
            return stack;
    if (texts->failed || !array_reserve(&table->frames, table->frames.count + 1) ||
        !hash_add(&table->index, search.hash)) {
        table->failed = true;
        return 0;
    }
    table->frames.items[table->frames.count++] = frame;
    return (uint32_t)table->frames.count;
}

bool stack_table_copy(struct stack_table *copy, const struct stack_table *table)
{
    *copy = (struct stack_table){0};
    return array_copy(&copy->frames, &table->frames);
}

void stack_table_free(struct stack_table *table)
{
    free(table->frames.items);
    hash_free(&table->index);
    *table = (struct stack_table){0};
}

const char *stack_gap(const struct stack_table *table, uint32_t stack)
{
    for_each_frame (frame, table, stack)
        stack = frame->caller;
    return stack ? table->frames.items[stack - 1].function : NULL;
}
