/* VPMT's monitor for 32-bit transputers, in the C89 of the INMOS toolsets. vpmtmon.occ is the same
 * in occam, and describes the parameters.
 *
 * Configured at high priority, it looks at the scheduler and the link words once a period, and
 * keeps the same region as every other port. Each word is stored before the count that covers it.
 */
#include <misc.h>
#include <process.h>

typedef unsigned int word;

#ifdef _ICC
#define MEMORY ((volatile word *)0x80000000)
/* clang-format off */
#define HALT() __asm { sethalterr; seterr; }
#define READ_WORKSPACE(to) __asm { ldlp 0; st to; }
#define READ_CLOCK(to) __asm { ldtimer; st to; }
#define SLEEP_UNTIL(time) __asm { ld time; tin; }
#define LEAVE_TIMER_QUEUE(time) __asm { ld time; ldc 0; ldc 0; dist; }
#define SAVE_LOW_QUEUE(to) __asm { ld to; savel; }
#define RUN_PROCESS(descriptor) __asm { ld descriptor; runp; }
/* It differs, too, between a node that was interrupted and one that was not. */
#define SUM_LINK_WORDS(to) __asm { mint; ldnl 11; mint; diff; eqc 1; \
    mint; ldnl 0; wsub; mint; ldnl 1; wsub; mint; ldnl 2; wsub; mint; ldnl 3; wsub; \
    mint; ldnl 4; wsub; mint; ldnl 5; wsub; mint; ldnl 6; wsub; mint; ldnl 7; wsub; st to; }
/* clang-format on */
#endif

#define NOT_PROCESS 0x80000000U
#define NONE_INTERRUPTED 0x80000001U
#define READY 0x80000003U
#define STATE_SLOT 3 /* words below a process's workspace */
#define TIME_SLOT 5
#define EVENT_WORD 8
#define TIMER_QUEUES 9
#define INTERRUPTED 11

/* The region's fields are word indexes, and the offsets in them count bytes. */
enum {
    VERSION = 1,
    HEADER_SIZE,
    CHECK,
    NOW,
    STATUS = 7,
    FROZEN,
    WAIT_COUNT = 10,
    PROCESSOR_LOG = 12,
    LINK_LOG = 27,
    OPENED = 42,
    STARTED = 44,
    FROZEN_AT = 48,
    WAITING_SINCE = 50,
    FIRST_WAIT = 80
};
enum { SIZE = 215, ID, BUILD, CLOCK_HZ, OPTIONS, SAMPLE_PERIOD = 221, SKEW };
enum {
    SAMPLER = 304,
    WATCHDOG,
    SHIFT,
    CLOCK_SETTINGS,
    LONGEST_PERIOD,
    PLACE_SLOTS,
    PLACES,
    WAKES,
    TABLES = 320
};
enum {
    HEAD,
    STATE,
    START,
    END,
    FULL,
    CURSOR,
    CURSORS,
    OVERVIEW,
    SLOTS,
    SLOT,
    STRIDE,
    BLOCKS,
    SINCE = 13,
    MARKER
};
enum { POINT_TAIL, POINT_STATE, POINT_TIME, POINT_LANES = 4 };

#define MAGIC 0x524D5056U
#define HEADER_BYTES 924U
#define BLOCK 64U
#define PROCESSOR_CHECKPOINT 28U
#define LINK_CHECKPOINT 112U
#define SPARE_BYTES 1280U
#define LEAST_FOR_TABLES 8192U
#define CLOCK_MASK 0xFFFFFFU
#define STEP_BACK 0x80000000U
#define STOP_MODE 1U
#define PAIRED_TRANSFERS 8U
#define HAS_SAMPLER 256U
#define RUNNING 4U
#define FOR_ANY 1U
#define FOR_TIMER 2U
#define FOR_OTHER 80U
#define LATE 2U /* ticks beyond the promptest sample */
#define LONGEST_GAP 0x20000000U
#define WATCHDOG_STACK 400

static volatile word *region;

static volatile word *at(word offset)
{
    return region + offset / 4;
}

static int is_link_log(const volatile word *log)
{
    return log == region + LINK_LOG;
}

static void add_time(volatile word *time, word low, word high)
{
    time[0] += low;
    time[1] += high + (time[0] < low);
}

static void copy_checkpoint(volatile word *to, const volatile word *from, word bytes)
{
    word i;
    to[POINT_TAIL] = 0;
    for (i = bytes / 4; i > 0; i--)
        to[i - 1] = from[i - 1];
}

static void fold_word(const volatile word *log, volatile word *point, word offset)
{
    const word value = *at(offset), old = point[POINT_STATE], step = value - point[POINT_TIME];
    volatile word *time = point + POINT_TIME, *lane = point + POINT_LANES;
    word changed;
    if (is_link_log(log) && value >> 24 == old) {
        add_time(time, value << 22, (value & CLOCK_MASK) >> 10);
    } else if (is_link_log(log)) {
        add_time(time, step & CLOCK_MASK, 0);
        point[POINT_STATE] = value >> 24;
    } else if (step & STEP_BACK) {
        add_time(time, step << 30, (step - STEP_BACK) >> 2);
    } else {
        add_time(time, step, 0);
        point[POINT_STATE] = !(offset & 4);
    }
    for (changed = old ^ point[POINT_STATE]; changed; changed >>= 1, lane += 3) {
        if (changed & 1) {
            lane[1] = time[1] - lane[1] - (time[0] < lane[0]);
            lane[0] = time[0] - lane[0];
            lane[2]++;
        }
    }
}

static void free_oldest_block(volatile word *log, word tail)
{
    const word bytes = is_link_log(log) ? LINK_CHECKPOINT : PROCESSOR_CHECKPOINT;
    const word spare = 2 * log[CURSORS] + bytes - log[CURSOR];
    const word next_slot = (log[SLOT] + 1) % log[SLOTS];
    copy_checkpoint(at(spare), at(log[CURSOR]), bytes);
    do {
        fold_word(log, at(spare), tail);
        tail += 4;
    } while (tail % BLOCK);
    at(spare)[POINT_TAIL] = tail == log[END] ? log[START] : tail;
    log[CURSOR] = spare;
    log[BLOCKS]++;
    if ((log[BLOCKS] & (log[STRIDE] - 1)) == 0) {
        copy_checkpoint(at(log[OVERVIEW] + log[SLOT] * bytes), at(spare), bytes);
        log[STRIDE] <<= next_slot == 0;
    }
    log[SLOT] = next_slot;
}

static void append(volatile word *log, word value)
{
    word head = log[HEAD];
    *at(head) = value;
    head += 4;
    log[HEAD] = head;
    if (head == log[END] && (region[OPTIONS] & STOP_MODE)) {
        log[FULL] = 1;
        head -= BLOCK;
    } else if (head == log[END]) {
        head = log[START];
    }
    if (head == at(log[CURSOR])[POINT_TAIL])
        free_oldest_block(log, head);
    log[HEAD] = head;
}

static void mark_quiet_time(volatile word *log, int step_bits, word now)
{
    const word steps = (now - log[SINCE]) >> step_bits;
    const word empty = is_link_log(log) ? log[STATE] : log[SINCE] + STEP_BACK;
    if (steps == 0)
        return;
    if (!log[MARKER] || (is_link_log(log) && (~*at(log[MARKER]) & CLOCK_MASK) < steps)) {
        if (!is_link_log(log))
            append(log, empty);
        log[MARKER] = log[HEAD];
        append(log, empty);
    }
    *at(log[MARKER]) += steps;
    log[SINCE] += steps << step_bits;
}

static void log_change(volatile word *log, word value, word now)
{
    append(log, value);
    log[SINCE] = now;
    log[MARKER] = 0;
}

static void note_wait(word seen)
{
    region[WAIT_COUNT] = 0;
    region[FIRST_WAIT] = seen;
    region[WAITING_SINCE] = region[NOW];
    region[WAITING_SINCE + 1] = region[NOW + 1];
    region[WAIT_COUNT] = 1;
}

static void keep_time(word time)
{
    mark_quiet_time(region + PROCESSOR_LOG, 30, time);
    mark_quiet_time(region + LINK_LOG, 22, time);
    add_time(region + NOW, time - region[NOW], 0);
}

static void note_wake(void)
{
    const word slots = region[PLACE_SLOTS];
    if (slots == 0)
        return;
    region[TABLES + 2 * slots + (region[WAKES] & (slots / 2 - 1))] =
        region[NOW] >> 8 | region[NOW + 1] << 24;
    region[WAKES]++;
}

static void begin_log(volatile word *log, word start, word end, word cursors)
{
    log[HEAD] = start;
    log[START] = start;
    log[END] = end;
    log[CURSOR] = cursors;
    log[CURSORS] = cursors;
    log[STRIDE] = 1;
    log[SINCE] = region[NOW];
    at(cursors)[POINT_TAIL] = start;
    at(cursors)[POINT_TIME] = region[NOW];
}

static void lay_out(word size)
{
    volatile word *processor = region + PROCESSOR_LOG, *links = region + LINK_LOG;
    word slots = size >= LEAST_FOR_TABLES ? 128 : 0, rings, middle;
    while (slots && slots <= size / 96 && slots < 65536)
        slots *= 2;
    region[PLACE_SLOTS] = slots;
    rings = 4 * TABLES + 10 * slots + (slots ? SPARE_BYTES : 0);
    processor[SLOTS] = size >> 9 | 1;
    processor[OVERVIEW] = size - processor[SLOTS] * PROCESSOR_CHECKPOINT;
    links[SLOTS] = size >> 12 | 1;
    links[OVERVIEW] = processor[OVERVIEW] - links[SLOTS] * LINK_CHECKPOINT;
    middle = (rings + links[OVERVIEW]) / 2 & ~(BLOCK - 1);
    begin_log(processor, rings, middle, HEADER_BYTES);
    begin_log(links, middle, links[OVERVIEW] & ~(BLOCK - 1),
              HEADER_BYTES + 2 * PROCESSOR_CHECKPOINT);
}

static void open_region(word id, word size, word stop_mode, word period, word now)
{
    word i, check = MAGIC;
    for (i = 0; i < TABLES; i++)
        region[i] = 0;
    region[SIZE] = size;
    region[ID] = id;
    region[BUILD] = now;
    region[CLOCK_HZ] = 1000000;
    region[OPTIONS] = stop_mode | PAIRED_TRANSFERS | HAS_SAMPLER;
    region[SAMPLE_PERIOD] = period;
    region[SKEW] = period;
    for (i = 0; i < 64; i++)
        check = (check ^ (region[SIZE + i / 4] >> i % 4 * 8 & 0xFF)) * 16777619U;
    region[VERSION] = 1;
    region[HEADER_SIZE] = HEADER_BYTES;
    region[CHECK] = check;
    region[NOW] = now;
    region[OPENED] = now;
    region[STARTED] = now;
    region[STATUS] = 1;
    lay_out(size);
    region[0] = MAGIC;
}

/* What the samples share. Their times do not depend on what they see. */
struct sampler {
    word spread, shortest; /* of the time from one to the next */
    word place_due, chores_due;
    word shift; /* the log's time is the clock's plus this */
    word seen, changed_at, logged, alarms;
    word gap, seed;
    word period, spent, last, halt_after, left_ms;
    word busy_sum; /* of the link words, if the last sample found the node busy */
    word grace;    /* by how much more than the promptest a sample may be late */
    word low_queue[2];
    int clock_was_set;
};

/* A change is logged only at the next, or when the node is idle, where that costs nothing. */
static void log_last_change(struct sampler *own)
{
    const word changed = own->seen ^ own->logged, links = own->seen & ~CLOCK_MASK;
    if (changed & RUNNING)
        log_change(region + PROCESSOR_LOG, own->changed_at, own->changed_at);
    if (changed & ~CLOCK_MASK) {
        region[LINK_LOG + STATE] = links;
        log_change(region + LINK_LOG, links | (own->changed_at & CLOCK_MASK), own->changed_at);
    }
    own->logged = own->seen;
}

/* A sum that changes when the first sleeper of either priority wakes, or 0 if none sleeps. The
 * sampler is in no timer queue while it runs, and the watchdog is the last in its own. */
static word look_at_timers(void)
{
    word alarms = 0, i;
    for (i = TIMER_QUEUES; i < TIMER_QUEUES + 2; i++) {
        const word head = MEMORY[i];
        if (head != NOT_PROCESS && head != region[WATCHDOG])
            alarms = (alarms + head + MEMORY[(head - NOT_PROCESS) / 4 - TIME_SLOT]) | 1;
    }
    return alarms;
}

static void see_timers(struct sampler *own, word due)
{
    const word alarms = look_at_timers();
    const word wait = own->seen | FOR_ANY | (alarms ? FOR_TIMER : 0) |
                      (MEMORY[EVENT_WORD] != NOT_PROCESS ? FOR_OTHER : 0);
    log_last_change(own);
    keep_time(due + own->shift);
    if (own->alarms && own->alarms != alarms)
        note_wake();
    own->alarms = own->seen & RUNNING ? 0 : alarms;
    if (!(own->seen & RUNNING) && (!region[WAIT_COUNT] || region[FIRST_WAIT] != wait))
        note_wait(wait);
}

#define IF_USED(index, bit)                                                                        \
    if (MEMORY[index] != NOT_PROCESS)                                                              \
    seen |= (bit)

/* Only a process of high priority can have made a sample late, so the node was busy. There is no
 * loop or shift here, since a busy node pays for it. */
static void see_change(struct sampler *own, word due, word step, int is_late)
{
    word seen = MEMORY[INTERRUPTED] != NONE_INTERRUPTED ? RUNNING : 0;
    IF_USED(0, 0x01000000U);
    IF_USED(1, 0x02000000U);
    IF_USED(2, 0x04000000U);
    IF_USED(3, 0x08000000U);
    IF_USED(4, 0x10000000U);
    IF_USED(5, 0x20000000U);
    IF_USED(6, 0x40000000U);
    IF_USED(7, 0x80000000U);
    if (is_late || !(seen & RUNNING))
        own->busy_sum = 0;
    if (is_late)
        seen = (seen & own->seen) | RUNNING;
    /* A sample between two processes interrupts neither. But on a node that was idle, one that is
     * ready may have woken only as the sample began. */
    if (own->low_queue[0] != NOT_PROCESS)
        seen |= own->seen & RUNNING;
    if (seen != own->seen) {
        if (own->seen != own->logged)
            log_last_change(own);
        own->seen = seen;
        own->changed_at = due + own->shift - (step >> 1);
        region[WAIT_COUNT] = 0;
    }
    if (!(seen & RUNNING) || own->alarms)
        see_timers(own, due);
}

/* The period grows while changes are frequent, so that the cost stays about level. */
static word choose_period(struct sampler *own)
{
    word period = own->period * (8 + (own->spent >> 6)) / 11;
    if (period < own->period)
        period = own->period;
    if (period > 8 * own->period)
        period = 8 * own->period;
    if (period > region[LONGEST_PERIOD])
        region[LONGEST_PERIOD] = period;
    while (2 * own->spread < period >> 1)
        own->spread += own->spread + 1;
    while (own->spread > period >> 1)
        own->spread >>= 1;
    own->shortest = period - (own->spread >> 1);
    own->spent = 0;
    return period;
}

static void do_chores(struct sampler *own, word due)
{
    const word passed_ms = (due - own->last) / 1000;
    word pause = choose_period(own) << 6;
    log_last_change(own);
    keep_time(due + own->shift);
    own->last += passed_ms * 1000;
    own->left_ms = own->left_ms > passed_ms ? own->left_ms - passed_ms : 0;
    if (own->halt_after && own->left_ms == 0) {
        region[FROZEN_AT] = region[NOW];
        region[FROZEN_AT + 1] = region[NOW + 1];
        region[FROZEN] = 1;
        HALT();
    }
    if (own->halt_after && own->left_ms < 1000 && own->left_ms * 1000 < pause)
        pause = own->left_ms * 1000;
    own->chores_due = own->last + (pause < 1000000 ? pause : 1000000);
}

/* A full table gives up a place at random, and takes fewer, so it stays even over the run. */
static void note_place(struct sampler *own, word iptr, word time)
{
    const word count = region[PLACES], slots = region[PLACE_SLOTS];
    volatile word *place = region + TABLES + count + count;
    if (slots == 0)
        return;
    if (count >= slots) {
        own->seed = own->seed * 69069 + 1;
        place = region + TABLES + ((own->seed >> 10 & (slots - 1)) << 1);
        if ((count & ((slots >> 4) - 1)) == 0 && own->gap < LONGEST_GAP)
            own->gap += own->gap >> 4;
    }
    place[0] = iptr;
    place[1] = time + own->shift;
    region[PLACES] = count + 1;
}

/* Gives the next. */
static word meet_deadline(struct sampler *own, word due, int is_late)
{
    for (; (int)(due - own->place_due) > 0; own->place_due += own->gap) {
        if (is_late)
            note_place(own, 0, own->place_due);
        else if (own->seen & RUNNING)
            note_place(own, MEMORY[INTERRUPTED + 1], due);
    }
    if ((int)(due - own->chores_due) > 0)
        do_chores(own, due);
    return (int)(own->place_due - own->chores_due) > 0 ? own->chores_due : own->place_due;
}

/* It was set between the last sample and `due`, and the node has been busy since. Gives the time
 * that this sample is to stand for. */
static word follow_clock(struct sampler *own, word due, word step, word now)
{
    const word set_at = due - step / 2;
    own->clock_was_set = 0;
    region[CLOCK_SETTINGS]++;
    if ((int)(due - step - now) <= 0)
        return set_at;
    own->shift += set_at;
    own->last -= set_at;
    own->place_due -= set_at;
    own->chores_due -= set_at;
    region[SHIFT] = own->shift;
    return 0;
}

/* Every C process sets the clocks to 0 as it starts, which would put the next sample off for as
 * long as they had run. A time almost half a wrap ahead then lies in the past, and ends this wait.
 */
static void watchdog(Process *process, struct sampler *own)
{
    word workspace, time, sampler;
    (void)process;
    READ_WORKSPACE(workspace);
    region[WATCHDOG] = workspace;
    if (MEMORY[TIMER_QUEUES] == NOT_PROCESS) /* an emulator, which is late whenever its host is */
        own->grace = LONGEST_GAP;
    for (;;) {
        time = 5;
        SLEEP_UNTIL(time);
        time = NOT_PROCESS + 3;
        SLEEP_UNTIL(time);
        READ_CLOCK(time);
        if ((int)time < 0)
            continue;
        sampler = region[SAMPLER];
        MEMORY[(sampler - NOT_PROCESS) / 4 - STATE_SLOT] = READY; /* so no timer wakes it too */
        own->clock_was_set = 1;
        own->busy_sum = 0;
        RUN_PROCESS(sampler);
    }
}

/* Adding is quicker than multiplying here. */
#define NEXT_JITTER(old, spread) (((old) + (old) + (old) + (old) + (old) + 1) & (spread))

static void sample(struct sampler *own)
{
    word due, jitter = own->seed, spread = 0, shortest = own->period, sum, deadline, now;
    word prompt = 100; /* the least that a sample has been late by */
    word *low_queue = own->low_queue;
    int is_late;
    READ_WORKSPACE(sum);
    region[SAMPLER] = sum;
    READ_CLOCK(due);
    deadline = due;
    own->place_due = due;
    own->chores_due = due;
    own->last = due;
    for (;;) {
        /* Nearly all that the monitor costs is spent here. */
        do {
            jitter = NEXT_JITTER(jitter, spread);
            due += shortest + jitter;
            SLEEP_UNTIL(due);
            SAVE_LOW_QUEUE(low_queue);
            SUM_LINK_WORDS(sum);
        } while (sum == own->busy_sum && (int)(due - deadline) <= 0);
        READ_CLOCK(now);
        if (own->clock_was_set) {
            LEAVE_TIMER_QUEUE(due);
            due = follow_clock(own, due, shortest + jitter, now);
            deadline = due - 1;
            is_late = 1;
        } else {
            prompt = now - due < prompt ? now - due : prompt;
            is_late = now - due > prompt + own->grace;
        }
        if (sum != own->busy_sum) {
            own->busy_sum = sum;
            see_change(own, due, shortest + jitter, is_late);
            READ_CLOCK(sum);
            own->spent += own->seen & RUNNING ? sum - now : 0;
        }
        /* Missed samples are all alike. The next keeps its time, whatever was seen. */
        while (is_late && (int)(now - due - shortest - NEXT_JITTER(jitter, spread)) > 0) {
            jitter = NEXT_JITTER(jitter, spread);
            due += shortest + jitter;
        }
        if ((int)(due - deadline) <= 0)
            continue;
        deadline = meet_deadline(own, due, is_late);
        jitter += now;
        spread = own->spread;
        shortest = own->shortest;
    }
}

static word parameter(int number)
{
    return (word)(*(int *)get_param(number));
}

int main(void)
{
    static const struct sampler empty;
    struct sampler own = empty;
    Process *second = ProcAlloc(watchdog, WATCHDOG_STACK, 1, &own);
    own.seed = parameter(1);
    own.period = parameter(5);
    own.grace = LATE;
    own.gap = 6 * own.period;
    own.halt_after = parameter(6);
    own.left_ms = own.halt_after;
    region = MEMORY + parameter(2) / 4;
    open_region(parameter(1), parameter(3), parameter(4), own.period, (word)ProcTime());
    if (second)
        ProcRunLow(second);
    sample(&own);
    return 0;
}
