/* In each cycle, one process sends every drive a target while another takes their answers. Both
 * need the line, so at times one waits for it. */
#include "messages.h"

#include <vpmt/node.h>

enum { PLAN_US = 400, STEP = 40, MOST_LAG = STEP / 2 };

static uint32_t cycle, cycles;
static int answered;

static int32_t target_of(long drive)
{
    return (int32_t)cycle * STEP * (drive % 2 ? 1 : -1);
}

static void take_answer(void)
{
    static int16_t samples[MOST_SAMPLES];
    struct status status;
    const long drive = vpmt_receive(BUS, &status, sizeof status);
    const int32_t lag = target_of(drive) - status.position;
    vpmt_assert(lag >= -MOST_LAG && lag <= MOST_LAG);
    if (status.sample_count > 0)
        vpmt_assert(vpmt_receive(BUS, samples, status.sample_count * sizeof *samples) == drive);
}

static void take_answers(void *unused)
{
    (void)unused;
    for (uint32_t done = 0; done < cycles; done++) {
        for (unsigned drive = 1; drive < vpmt_node_count(); drive++)
            take_answer();
        vpmt_out(answered, &done, sizeof done);
    }
}

void vpmt_main(void)
{
    const uint32_t period_us = (uint32_t)vpmt_param("period_us", 10000);
    unsigned late = 0;
    cycles = (uint32_t)vpmt_param("cycles", 100);
    answered = vpmt_channel();
    vpmt_spawn(take_answers, NULL);

    for (cycle = 1; cycle <= cycles; cycle++) {
        const uint64_t due = vpmt_time() + period_us;
        vpmt_work(PLAN_US);
        for (long drive = 1; drive < (long)vpmt_node_count(); drive++) {
            const struct command command = {target_of(drive), cycles - cycle};
            vpmt_send(BUS, drive, &command, sizeof command);
        }
        uint32_t done;
        vpmt_in(answered, &done, sizeof done);
        const uint64_t now = vpmt_time();
        late += now > due;
        vpmt_sleep(now > due ? 0 : (uint32_t)(due - now));
    }
    vpmt_printf("every drive followed for %lu cycles; %u were late\n", (unsigned long)cycles, late);
}
