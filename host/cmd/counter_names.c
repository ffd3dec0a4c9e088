#include "host/cmd/counter_names.h"

#include "base/array.h"
#include "base/text.h"
#include "target/ports/mpi/launch.h"

#include <inttypes.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>

#define HARDWARE(name) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##name
#define SOFTWARE(name) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##name
#define LOADS(cache, result)                                                                       \
    PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_RESULT_##result << 16

static const struct counter_name {
    const char *name, *alias;
    uint32_t type;
    uint64_t config;
} known[] = {
    {"cycles", "cpu-cycles", HARDWARE(CPU_CYCLES)},
    {"instructions", "", HARDWARE(INSTRUCTIONS)},
    {"ref-cycles", "", HARDWARE(REF_CPU_CYCLES)},
    {"cache-references", "", HARDWARE(CACHE_REFERENCES)},
    {"cache-misses", "", HARDWARE(CACHE_MISSES)},
    {"branches", "branch-instructions", HARDWARE(BRANCH_INSTRUCTIONS)},
    {"branch-misses", "", HARDWARE(BRANCH_MISSES)},
    {"stalled-cycles-frontend", "", HARDWARE(STALLED_CYCLES_FRONTEND)},
    {"stalled-cycles-backend", "", HARDWARE(STALLED_CYCLES_BACKEND)},
    {"L1-dcache-loads", "", LOADS(L1D, ACCESS)},
    {"L1-dcache-load-misses", "", LOADS(L1D, MISS)},
    {"LLC-loads", "", LOADS(LL, ACCESS)},
    {"LLC-load-misses", "", LOADS(LL, MISS)},
    {"dTLB-load-misses", "", LOADS(DTLB, MISS)},
    {"task-clock", "", SOFTWARE(TASK_CLOCK)},
    {"cpu-clock", "", SOFTWARE(CPU_CLOCK)},
    {"page-faults", "faults", SOFTWARE(PAGE_FAULTS)},
    {"minor-faults", "", SOFTWARE(PAGE_FAULTS_MIN)},
    {"major-faults", "", SOFTWARE(PAGE_FAULTS_MAJ)},
    {"context-switches", "cs", SOFTWARE(CONTEXT_SWITCHES)},
    {"cpu-migrations", "migrations", SOFTWARE(CPU_MIGRATIONS)},
};

static bool refuse(const char *name, struct error *error)
{
    struct buffer names = {0};
    for (size_t i = 0; i < COUNT_OF(known); i++)
        buffer_printf(&names, "%s, ", known[i].name);
    error_format(error, "there is no counter '%.40s'; choose from %sand raw ones such as r01c2",
                 name, buffer_text(&names));
    buffer_free(&names);
    return false;
}

static bool find_counter(struct counter_name *found, const char *name, struct error *error)
{
    for (size_t i = 0; *name && i < COUNT_OF(known); i++)
        if (strcmp(name, known[i].name) == 0 || strcmp(name, known[i].alias) == 0) {
            *found = known[i];
            return true;
        }
    const size_t digits = *name == 'r' ? strspn(name + 1, "0123456789abcdefABCDEF") : 0;
    if (digits == 0 || digits > 16 || name[1 + digits])
        return refuse(name, error);
    *found = (struct counter_name){name, "", PERF_TYPE_RAW, strtoull(name + 1, NULL, 16)};
    return true;
}

bool counter_names_read(struct counter_list *list, const char *names, struct error *error)
{
    struct counter_name chosen[LAUNCH_MOST_COUNTERS] = {0};
    size_t size = 0;
    for (size_t count = 0;; count++) {
        const char *end = strchrnul(names, ',');
        const struct phrase name = phrase("%.*s", (int)(end - names), names);
        if (count == LAUNCH_MOST_COUNTERS)
            return fail(error, "--counters takes at most %u names", LAUNCH_MOST_COUNTERS);
        struct counter_name *counter = &chosen[count];
        if (!find_counter(counter, name.text, error))
            return false;
        for (size_t i = 0; i < count; i++)
            if (chosen[i].type == counter->type && chosen[i].config == counter->config)
                return fail(error, "--counters names %s twice", counter->name);
        size += (size_t)snprintf(list->text + size, sizeof list->text - size,
                                 "%s %" PRIu32 " %" PRIu64 " ", counter->name, counter->type,
                                 counter->config);
        if (!*end)
            return true;
        names = end + 1;
    }
}
