/* Naming addresses beside addr2line, unwinding beside the C library, and what a profile costs. */
#include "tests/support/test.h"

#include "base/random.h"
#include "host/collect/symbols/elf.h"
#include "host/collect/symbols/resolver.h"
#include "sim/native/backtrace.h"
#include "tests/support/bench.h"
#include "tests/support/simulation.h"

#include <execinfo.h>
#include <inttypes.h>
#include <stdio.h>
#include <time.h>

enum { ADDRESSES = 20000, UNWINDINGS = 200000, DEPTH = 10 };

static double seconds_since(clock_t start)
{
    return (double)(clock() - start) / CLOCKS_PER_SEC;
}

static void choose_addresses(const char *program, uint32_t *addresses)
{
    struct elf_file file;
    struct error error;
    struct buffer list = {0};
    assert_ok(elf_file_open(&file, program, &error));
    struct elf_part code = {0};
    for (size_t i = 0; i < file.code.count; i++)
        code = file.code.items[i].size > code.size ? file.code.items[i] : code;
    if (code.size == 0)
        fail_msg("%s has no code", program);
    uint64_t seed = 1;
    for (size_t i = 0; i < ADDRESSES; i++) {
        addresses[i] = (uint32_t)(code.address + random_below(&seed, code.size));
        buffer_printf(&list, "0x%" PRIx32 "\n", addresses[i]);
    }
    write_text("addresses.txt", buffer_text(&list));
    buffer_free(&list);
    elf_file_close(&file);
}

/* addr2line prints each address, and then a line with the function and one with the place for each
 * frame. It also names the padding between functions, and code from the system's headers. */
TEST(naming)
{
    static uint32_t addresses[ADDRESSES];
    char *program = string_printf("%s/bin/vpmt-report", getenv("VPMT_BUILD"));
    choose_addresses(program, addresses);
    const struct cost peer =
        cost_of(3, "addr2line", "-a", "-f", "-i", "-s", "-e", program, "@addresses.txt");
    struct resolver resolver = {0};
    const clock_t start = clock();
    for (size_t i = 0; i < ADDRESSES; i++)
        resolver_find_frames(&resolver, program, addresses[i]);
    const double own = seconds_since(start);
    const char *printed = read_text("printed.txt");
    size_t same = 0;
    for (size_t i = 0; i < ADDRESSES; i++) {
        const struct source_frames found = resolver_find_frames(&resolver, program, addresses[i]);
        const char *next = strchr(printed, '\n') + 1, *end = strstr(next, "\n0x");
        bool is_same = found.count > 0;
        for (size_t k = found.count; is_same && k-- > 0;) {
            char frame[600];
            const struct stack_frame *each = &found.items[k].frame;
            const int size = snprintf(frame, sizeof frame, "%s\n%s:%" PRIu32, each->function,
                                      each->file, each->line);
            next = memmem(next, end ? (size_t)(end - next) : strlen(next), frame, (size_t)size);
            is_same = next;
        }
        same += is_same;
        printed = end + !!end;
    }
    bench_at_least("addresses with the frames that addr2line gives", (double)same / ADDRESSES, 0.95,
                   "of %d", ADDRESSES);
    bench_at_least("naming them, over addr2line", peer.cpu / own, 2, "%.3f s, and %.3f s", own,
                   peer.cpu);
    resolver_free(&resolver);
    free(program);
}

static struct fiber caller, fiber;
static double unwinding_seconds[2];

/* All of this program counts as a node's. */
static __attribute__((noinline)) void unwind_often(int depth)
{
    extern char __executable_start[],
        etext[]; /* NOLINT(bugprone-reserved-identifier): the linker's */
    if (depth > 1) {
        unwind_often(depth - 1);
        __asm__ volatile("");
        return;
    }
    const struct program program = {"/proc/self/exe",
                                    .code_size = (size_t)(etext - __executable_start)};
    const struct instance instance = {&program,
                                      .image = &(struct image){.base = __executable_start}};
    struct backtracer tracer = {0};
    struct backtrace trace;
    void *frames[BACKTRACE_DEPTH];
    int count = 0;
    clock_t start = clock();
    for (int i = 0; i < UNWINDINGS; i++)
        backtrace_take(&trace, &tracer, &instance, &fiber, fiber_present_point());
    unwinding_seconds[0] = seconds_since(start);
    start = clock();
    for (int i = 0; i < UNWINDINGS; i++)
        count = backtrace(frames, BACKTRACE_DEPTH);
    unwinding_seconds[1] = seconds_since(start);
    assert_null(trace.gap);
    assert_int_equal(trace.count, count);
    for (int i = 1; i < count; i++)
        assert_ptr_equal(__executable_start + trace.addresses[i] + 1, frames[i]);
    backtracer_free(&tracer);
}

static void run_on_fiber(void)
{
    unwind_often(DEPTH);
    fiber_exit(&fiber, &caller);
}

TEST(unwinding)
{
    static _Alignas(16) char stack[1 << 20];
    fiber_make(&fiber, stack, sizeof stack, run_on_fiber);
    fiber_switch(&caller, &fiber);
    bench_at_least("unwinding a stack, over backtrace()",
                   unwinding_seconds[1] / unwinding_seconds[0], 2, "%.0f ns, and %.0f ns",
                   1e9 * unwinding_seconds[0] / UNWINDINGS,
                   1e9 * unwinding_seconds[1] / UNWINDINGS);
}

TEST(profiling)
{
    static const char *const examples[] = {"mandelbrot/mandelbrot.net", "stencil/stencil.net"};
    for (size_t i = 0; i < COUNT_OF(examples); i++) {
        char *net = string_printf("%s/examples/%s", getenv("VPMT_SOURCE"), examples[i]);
        const struct cost plain = cost_of(3, "vpmt-run", "-q", net),
                          sampled = cost_of(3, "vpmt-run", "-q", net, "--profile");
        bench_at_most("vpmt-run with --profile, over without", sampled.cpu / plain.cpu, 2,
                      "%s: %.2f s, and %.2f s", examples[i], sampled.cpu, plain.cpu);
        free(net);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(naming),
        cmocka_unit_test(unwinding),
        cmocka_unit_test(profiling),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
