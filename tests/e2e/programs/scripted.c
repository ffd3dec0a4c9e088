/* Follows the script in its parameters: see script.h. Work is divided by `haste`, by its process's
 * speed, and by the parameter that has its phase's name. With `lasting`, a phase goes on through
 * the transfers that follow its work. */
#include "script.h"

#include <vpmt/node.h>

struct step {
    enum step_kind kind;
    uint32_t a, b, c;
};

struct process {
    const struct step *head;
    uint32_t round, unheard;
    int link;
    long peer;
    uint64_t due;
};

static struct step steps[MOST_STEPS + 1];
static int channels[MOST_CHANNELS];
static uint32_t haste, phase_speeds[PHASE_COUNT + 1], phase, unfinished;
static long phases_last;
static char message[16384];

static void work(const struct process *self, uint32_t us)
{
    vpmt_work(us / (haste * self->head->c * phase_speeds[phase]));
}

/* In sixteenths of the usual work. */
static uint32_t weight(const struct process *self, const struct step *step)
{
    const uint32_t place = (vpmt_id() * MOST_STEPS + (uint32_t)(step - steps)) << 10;
    uint32_t chance = (place + self->round) * 2654435761U;
    chance = (chance ^ chance >> 15) * 2246822519U >> 16;
    const uint32_t progress = 24 * self->round / self->head->b;
    const uint32_t weights[] = {16, 8 + chance % 17, chance % 8 ? 10 : 58, 4 + progress,
                                28 - progress};
    return weights[step->b];
}

static void work_in_phase(const struct process *self, const struct step *step)
{
    const uint32_t us = step->a * weight(self, step) / 16;
    if (step->c) {
        phase = step->c;
        vpmt_phase(phase_names[phase - 1]);
    }
    work(self, us);
    if (step->c && !phases_last) {
        phase = 0;
        vpmt_phase(NULL);
    }
}

static int link_of(const struct process *self, const struct step *step)
{
    if (step->a == CHOSEN)
        return self->link;
    return step->a < FIRST_CHANNEL ? (int)step->a : channels[step->a - FIRST_CHANNEL];
}

static int choose(uint32_t mask)
{
    int links[32], count = 0;
    for (; mask; mask &= mask - 1)
        links[count++] = __builtin_ctz(mask);
    return links[vpmt_alt(links, count, VPMT_FOREVER)];
}

static void await_input(const struct process *self, const struct step *step)
{
    const int link = link_of(self, step);
    while (vpmt_alt(&link, 1, step->kind == STEP_ALT_RETRY ? step->b : 0) == VPMT_TIMEOUT) {
        if (step->kind == STEP_POLL_SLEEP) {
            vpmt_sleep(step->b);
        } else if (step->kind == STEP_POLL_WORK) {
            work(self, step->b);
            vpmt_yield();
        } else {
            work(self, step->c);
        }
    }
}

static void sleep_until(uint64_t due)
{
    const uint64_t now = vpmt_time();
    if (now < due)
        vpmt_sleep((uint32_t)(due - now));
}

static void take(struct process *self, const struct step *step)
{
    switch (step->kind) {
    case STEP_WORK:
        work_in_phase(self, step);
        break;
    case STEP_SEND:
        vpmt_out(link_of(self, step), message, step->b);
        break;
    case STEP_SEND_TO:
        vpmt_send((int)step->a, step->c == CHOSEN ? (uint32_t)self->peer : step->c, message,
                  step->b);
        break;
    case STEP_RECEIVE:
        if (step->a == 0 && vpmt_peer(0) < 0)
            self->peer = vpmt_receive(0, message, step->b);
        else
            vpmt_in(link_of(self, step), message, step->b);
        break;
    case STEP_ALT_ANY:
        self->link = choose(step->a);
        break;
    case STEP_ALT_EACH:
        self->unheard = self->unheard ? self->unheard : step->a;
        self->link = choose(self->unheard);
        self->unheard &= ~(1U << self->link);
        break;
    case STEP_SLEEP:
        vpmt_sleep(step->a);
        break;
    case STEP_PERIOD:
        sleep_until(self->due += step->a);
        break;
    case STEP_YIELD:
        vpmt_yield();
        break;
    default:
        await_input(self, step);
    }
}

/* The flag is set once all such processes of the node have ended. */
static int is_awaited(const struct step *head)
{
    return head->a != HOUSEKEEPER && head->b != AS_SERVER;
}

static void follow(const struct step *head)
{
    struct process self = {.head = head};
    if (head->b == AS_SERVER)
        vpmt_server();
    for (; head->b == UNTIL_FLAG ? unfinished > 0 : self.round < head->b; self.round++)
        for (const struct step *step = head + 1; step->kind > STEP_PROCESS; step++)
            take(&self, step);
    unfinished -= (uint32_t)is_awaited(head);
}

static void compute(void *head)
{
    follow(head);
}

static void reader(void *head)
{
    follow(head);
}

static void writer(void *head)
{
    follow(head);
}

static void filter(void *head)
{
    follow(head);
}

static void logger(void *head)
{
    follow(head);
}

static void housekeeper(void *head)
{
    follow(head);
}

static struct step read_step(int index)
{
    const char key[] = {'s', 't', 'e', 'p', (char)('0' + index / 10), (char)('0' + index % 10), 0};
    const long word = vpmt_param(key, STEP_END);
    return (struct step){word & ((1 << A_SHIFT) - 1), word >> A_SHIFT & OPERAND_MASK,
                         word >> B_SHIFT & OPERAND_MASK, word >> C_SHIFT & OPERAND_MASK};
}

void vpmt_main(void)
{
    static void (*const functions[ROLE_COUNT])(void *) = {NULL,   compute, reader,     writer,
                                                          filter, logger,  housekeeper};
    haste = (uint32_t)vpmt_param("haste", 1);
    phases_last = vpmt_param("lasting", 0);
    phase_speeds[0] = 1;
    for (int i = 0; i < PHASE_COUNT; i++)
        phase_speeds[i + 1] = (uint32_t)vpmt_param(phase_names[i], 1);
    for (long i = vpmt_param("channels", 0); i > 0; i--)
        channels[i - 1] = vpmt_channel();
    for (int i = 0; i < MOST_STEPS && (steps[i] = read_step(i)).kind != STEP_END; i++) {
        if (steps[i].kind != STEP_PROCESS)
            continue;
        unfinished += (uint32_t)is_awaited(&steps[i]);
        if (steps[i].a != MAIN)
            vpmt_spawn(functions[steps[i].a], &steps[i]);
    }
    if (steps[0].a == MAIN)
        follow(&steps[0]);
}
