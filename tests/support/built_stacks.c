#include "tests/support/test.h"

#include "tests/support/built_stacks.h"

#include "base/units.h"

static struct stack_frame read_frame(char *text)
{
    char *file = strchr(text, '@');
    if (!file)
        return *text == '?' ? (struct stack_frame){FRAME_GAP, .function = text + 1}
                            : (struct stack_frame){FRAME_ADDRESS, .function = text};
    char *colon = strrchr(file, ':');
    assert_non_null(colon);
    *file++ = *colon = '\0';
    const uint32_t line = (uint32_t)strtoul(colon + 1, NULL, 10);
    return (struct stack_frame){*text == '+' ? FRAME_INLINED : FRAME_CALLED, text + (*text == '+'),
                                file, line, .function_line = MAX(line / 10 * 10, 1)};
}

uint32_t builder_stack(struct trace_builder *builder, const char *frames)
{
    char *copy = strdup(frames);
    assert_non_null(copy);
    uint32_t stack = 0;
    while (*copy) {
        char *bar = strrchr(copy, '|');
        struct stack_frame frame = read_frame(bar ? bar + 1 : copy);
        frame.caller = stack;
        stack = stack_add(&builder->run.lists.stacks, &builder->run.texts, frame);
        assert_true(stack);
        *(bar ? bar : copy) = '\0';
    }
    free(copy);
    return stack;
}

void builder_profile(struct trace_builder *builder, uint32_t node, uint32_t task,
                     const char *frames, int64_t time)
{
    struct run *run = &builder->run;
    if (!run->profile.nodes)
        run->profile.nodes = calloc(run->nodes.count, sizeof *run->profile.nodes);
    assert_non_null(run->profile.nodes);
    struct node_profile *own = &run->profile.nodes[node];
    if (own->entry_count++ == 0)
        own->first_entry = run->profile.entries.count;
    own->period = 100 * NS_PER_US;
    const struct profile_entry entry = {task, builder_stack(builder, frames), time,
                                        .last = run->duration};
    assert_true(array_push(&run->profile.entries, entry));
}
