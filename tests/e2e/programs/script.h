/* What tests/support/workload.c tells scripted.c to do. A node's parameters step00, step01 and so
 * on each hold a step: its kind, and three operands. */
#ifndef SCRIPT_H
#define SCRIPT_H

enum { MOST_STEPS = 100, MOST_CHANNELS = 40, PHASE_COUNT = 4 };
enum { A_SHIFT = 4, B_SHIFT = 24, C_SHIFT = 44, OPERAND_MASK = 0xFFFFF };

/* Beside links 0 to 31: the node's channels, and the link or bus peer that was last heard from. */
enum { FIRST_CHANNEL = 32, CHOSEN = 99 };

enum step_kind {
    STEP_END,
    STEP_PROCESS,    /* role, rounds, speed; the steps up to the next process are one round */
    STEP_WORK,       /* microseconds, pattern, phase (from 1) */
    STEP_SEND,       /* link, bytes */
    STEP_SEND_TO,    /* link of a bus, bytes, peer */
    STEP_RECEIVE,    /* link, bytes */
    STEP_ALT_ANY,    /* mask of links */
    STEP_ALT_EACH,   /* the same, but no link is chosen again until all have been */
    STEP_POLL_WORK,  /* link, microseconds between looks */
    STEP_POLL_SLEEP, /* the same */
    STEP_ALT_RETRY,  /* link, timeout, microseconds of work after each timeout */
    STEP_SLEEP,      /* microseconds */
    STEP_PERIOD,     /* microseconds from the end of one such sleep to the end of the next */
    STEP_YIELD,
    STEP_KINDS
};

/* In place of a number of rounds. */
enum { AS_SERVER = 100000, UNTIL_FLAG };

/* How a step's work changes from round to round. */
enum pattern { STEADY, JITTERS, BURSTS, GROWS, SHRINKS, PATTERN_COUNT };

enum role { MAIN, COMPUTE, READER, WRITER, FILTER, LOGGER, HOUSEKEEPER, ROLE_COUNT };

static const char *const phase_names[PHASE_COUNT] = {"prepare", "solve", "combine", "store"};

#endif
