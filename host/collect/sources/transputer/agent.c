#include "host/collect/sources/transputer/agent.h"

#include "base/array.h"
#include "host/collect/sources/transputer/assembler.h"

/* It runs at MemStart, wherever that is, and uses only what a T414 has. Nothing may deschedule it
 * until the queues, the channel words and the timers, which a reset leaves undefined, are set. */
static const char loader_source[] =
    "        ajw 3                              -- room to wait in, clear of the code\n"
    "        stl 0; stl 1; stl 9                -- the greeting, from here on\n"
    "        ldlp 2; saveh\n"
    "        ldlp 4; savel\n"
    "        testerr; stl 6\n"
    "        testhalterr; stl 7\n"
    "        testpranal; stl 10\n"
    "        clrhalterr\n"
    "        mint; sthf\n"
    "        mint; stlf\n"
    "        ldc high - go; ldpi                -- only a high process can read the high clock\n"
    "go:     stl 14; ldlp 15; runp\n"
    "        ldc 11; stl 11                     -- eight links, Event and two timer queues\n"
    "clear:  ldl 11; adc -1; stl 11\n"
    "        mint; ldl 11; mint; wsub; stnl 0\n"
    "        ldl 11; eqc 0; cj clear\n"
    "        ldc 0; sttimer\n"
    "        ldc 0; mint; adc NOTES; stnl 0\n"
    "        ldlp 0; ldl 9; ldnlp -4; ldc GREETING_BYTES; out\n"
    "        mint; adc CODE; ldl 9; ldc CODE_BYTES; in\n"
    "        ldl 9; mint; adc CODE; gcall\n"
    "high:   ldtimer; stl 8 - 15; stopp\n";

/* No transfer may have a length of 0, which a real link takes for a huge one. */
static const char agent_source[] =
    "hops = 0; action = 1; size = 2; from = 3; count = 4; a = 5; b = 6; c = 7; ticks = 8\n"
    "onward = 9; parent = 10; link = 11; want = 12; rounds = 13; next = 14; done = 15; heard = 16\n"
    "up = 6                                     -- from the talker's workspace to ours\n"
    "\n"
    "        rev; mint; adc WORKSPACE; gajw\n"
    "        rev; stl parent                    -- an input channel; its output is 4 words down\n"
    "        ldlp heard; stl link               -- no link yet, so something harmless to reset\n"
    "        ldlp 0; stl from; ldc 4; stl count\n"
    "reply:  ldl from; ldl parent; ldnlp -4; ldl count; out\n"
    "serve:  ldlp 0; ldl parent; ldc REQUEST_BYTES; in\n"
    "        ldl size; cj route\n"
    "        mint; adc PAYLOAD; ldl parent; ldl size; in\n"
    "route:  ldl hops; cj act\n"
    "        ldl hops; adc -1; stl hops\n"
    "        ldlp 0; ldl onward; ldc REQUEST_BYTES; out\n"
    "        ldl size; cj relay\n"
    "        mint; adc PAYLOAD; ldl onward; ldl size; out\n"
    "relay:  ldl count; cj serve\n"
    "        ldl count; stl size\n"
    "        ldl count; ldc CHUNK; gt; cj piece\n"
    "        ldc CHUNK; stl size\n"
    "piece:  mint; adc PAYLOAD; ldl onward; ldnlp 4; ldl size; in\n"
    "        mint; adc PAYLOAD; ldl parent; ldnlp -4; ldl size; out\n"
    "        ldl count; ldl size; diff; stl count\n"
    "        j relay\n"
    "\n"
    "act:    ldl action; adc -STORE; cj store\n"
    "        ldl action; adc -POKE; cj poke\n"
    "        ldl action; adc -SEARCH; cj search\n"
    "        ldl action; adc -SIFT; cj sift\n"
    "        ldl action; adc -TALK; cj talk\n"
    "        j reply\n"
    "store:  mint; adc PAYLOAD; ldl a; ldl size; move\n"
    "        j reply\n"
    "poke:   ldl b; ldl a; stnl 0\n"
    "        ldtimer; ldl ticks; sum; tin\n"
    "        j reply\n"
    "search: ldl a; ldl b; diff; cj reply\n"
    "        ldl a; ldnl 0; ldl c; diff; cj reply\n"
    "        ldl a; ldnlp 1; stl a\n"
    "        j search\n"
    "\n"
    "-- The word, or the Iptr below where it points, must lie just after an operation other than\n"
    "-- ret. What points into the agent cannot be told here.\n"
    "other:  ldl a; ldnlp 1; stl a\n"
    "sift:   ldl a; ldl b; diff; cj reply\n"
    "        ldl c; ldl a; ldnl 0; gt; cj other\n"
    "        ldl a; ldnl 0; stl ticks\n"
    "        ldl ticks; mint; adc 4; gt; cj other\n"
    "        ldl ticks; mint; adc END + 4; gt; cj reply\n"
    "        ldc 0xF1; ldl ticks; adc -1; lb; gt; cj reply\n"
    "        ldl ticks; ldc -4; and; ldnl -1; stl ticks\n"
    "        ldl c; ldl ticks; gt; cj other\n"
    "        ldl ticks; mint; adc END; gt; cj reply\n"
    "        ldc 0xF1; ldl ticks; adc -1; lb; gt; cj reply\n"
    "        j other\n"
    "\n"
    "-- A second process talks, so that a dead neighbour can hang only that one.\n"
    "talk:   ldl link; resetch; ldl link; ldnlp 4; resetch  -- ends the last talker\n"
    "        ldl a; stl link\n"
    "        ldl link; resetch; ldl link; ldnlp 4; resetch  -- drops a stray byte\n"
    "        ldl b; stl want; ldl c; stl rounds\n"
    "        ldlp heard; stl next; ldc 0; stl done\n"
    "        ldc say - poll; ldlp -up; startp\n"
    "poll:   ldl ticks; cj reply\n"
    "        ldl ticks; adc -1; stl ticks\n"
    "        ldtimer; tin\n"
    "        ldl done; cj poll\n"
    "        j reply\n"
    "\n"
    "again:  mint; adc PAYLOAD + 1; ldnl 0; ldnlp 1; mint; adc PAYLOAD + 1; stnl 0\n"
    "say:    ldl up + size; cj hear\n"
    "        mint; adc PAYLOAD; ldl up + link; ldl up + size; out\n"
    "hear:   ldl up + want; cj round\n"
    "        ldl up + next; ldl up + link; ldnlp 4; ldl up + want; in\n"
    "round:  ldl up + next; ldl up + want; sum; stl up + next\n"
    "        ldl up + rounds; adc -1; stl up + rounds\n"
    "        ldl up + rounds; eqc 0; cj again\n"
    "        ldc 1; stl up + done\n"
    "        stopp\n";

#define SHARED(name)                                                                               \
    {                                                                                              \
#name, AGENT_##name                                                                        \
    }

static bool assemble(const char *source, size_t code_bytes, struct buffer *code,
                     struct error *error)
{
    const struct {
        const char *name;
        size_t value;
    } constants[] = {SHARED(STORE),
                     SHARED(POKE),
                     SHARED(SEARCH),
                     SHARED(SIFT),
                     SHARED(END),
                     SHARED(TALK),
                     SHARED(CHUNK),
                     SHARED(NOTES),
                     SHARED(WORKSPACE),
                     SHARED(PAYLOAD),
                     SHARED(CODE),
                     {"CODE_BYTES", code_bytes},
                     {"REQUEST_BYTES", sizeof(struct agent_request)},
                     {"GREETING_BYTES", sizeof(struct agent_greeting)}};
    struct buffer text = {0};
    for (size_t i = 0; i < COUNT_OF(constants); i++)
        buffer_printf(&text, "%s = %zu\n", constants[i].name, constants[i].value);
    buffer_add_text(&text, source);
    const bool ok = text.failed ? fail_memory(error) : assembler_run(text.data, code, error);
    buffer_free(&text);
    return ok;
}

bool agent_assemble(struct agent_code *code, struct error *error)
{
    enum { LOADER_WORKSPACE = 80, MEMSTART = VPMT_T800_MEMSTART - VPMT_T_MOST_NEGATIVE };
    *code = (struct agent_code){0};
    if (!assemble(agent_source, 0, &code->agent, error) ||
        !assemble(loader_source, code->agent.size, &code->loader, error))
        return false;
    return (code->loader.size < AGENT_CHUNK &&
            MEMSTART + code->loader.size + LOADER_WORKSPACE <= AGENT_NOTES &&
            AGENT_CODE + code->agent.size <= AGENT_END) ||
           fail(error, "the agent has outgrown its place, with %zu and %zu bytes",
                code->loader.size, code->agent.size);
}

void agent_free(struct agent_code *code)
{
    buffer_free(&code->loader);
    buffer_free(&code->agent);
}
