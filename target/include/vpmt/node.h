/* What a node's program calls. The same source builds for the simulator and for firmware.
 * Misuse, such as a link number out of range, halts the node with the reason. */
#ifndef VPMT_NODE_H
#define VPMT_NODE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* You write this. The node has finished when it and all its processes have returned. */
void vpmt_main(void);

unsigned vpmt_id(void); /* from 0, in order of declaration */
unsigned vpmt_node_count(void);
const char *vpmt_name(void);

/* The number that the description gives this node for `key`, in any letter case. */
long vpmt_param(const char *key, long fallback);

/* The id of the node on the far end of a link, or -1 if no node is wired to it. A link on a bus is
 * wired, but has no far end. */
long vpmt_peer(int link);
int vpmt_wired(int link);

/* A link is 0-31, or a local channel. It carries a stream of bytes, so the two ends need not agree
 * on sizes. vpmt_out() returns once the peer has taken them all, unless the link is buffered. */
void vpmt_out(int link, const void *data, size_t n);
void vpmt_in(int link, void *data, size_t n);

/* The same on a bus, which carries a stream between each pair of its nodes. A receive takes the
 * sender that has waited longest, stays with it until it is full, and returns its id; or -1 if `n`
 * is 0. Both also work on a wire, where the peer is the far end. */
void vpmt_send(int link, long peer_id, const void *data, size_t n);
long vpmt_receive(int link, void *data, size_t n);

#define VPMT_FOREVER UINT32_MAX
#define VPMT_TIMEOUT (-1)

/* Waits until one of the links has input, and returns its index in `links`, or VPMT_TIMEOUT.
 * It takes no data: call vpmt_in() next. Links that are ready together take turns. */
int vpmt_alt(const int *links, size_t count, uint32_t timeout_us);

void vpmt_work(uint32_t us); /* compute for that long */
void vpmt_sleep(uint32_t us);
uint64_t vpmt_time(void); /* microseconds on this node's clock since its program began */

/* Starts another process on this node. Processes take turns wherever one waits or yields. */
void vpmt_spawn(void (*process)(void *argument), void *argument);
void vpmt_yield(void);

/* The calling process may be left waiting once the others have finished. */
void vpmt_server(void);

/* A new unbuffered channel between two processes of this node, for use in place of a link. */
int vpmt_channel(void);

/* Like printf. On firmware it knows %d %i %u %x %c %s and %%, with l and a width. */
void vpmt_printf(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Stops this node's logs, to keep what led up to now. The program goes on. */
void vpmt_freeze(const char *reason);

/* Freezes the logs and stops the node for good. */
void vpmt_halt(const char *reason) __attribute__((noreturn));

#define vpmt_assert(condition) ((condition) ? (void)0 : vpmt_halt("assertion failed: " #condition))

/* These go to the event log, which needs events=on. A phase lasts until the next one, or until
 * vpmt_phase(NULL). The tag goes with the calling process's messages from now on. */
#define vpmt_phase(name) vpmt_phase_at(name, __FILE__, __LINE__)
#define vpmt_mark(name) vpmt_mark_at(name, __FILE__, __LINE__)
void vpmt_counter(const char *name, long value);
void vpmt_tag(unsigned tag);

/* Counts the node's passes through this point, for a run of any length. The name is a constant. */
#define vpmt_pass(name)                                                                            \
    do {                                                                                           \
        static struct vpmt_point vpmt_this_point = {name, __FILE__, __LINE__, 0, 0};               \
        vpmt_pass_at(&vpmt_this_point);                                                            \
    } while (0)

/* vpmt_expect(const long *peers, size_t count): from now on, a message to or from a node whose id
 * is not listed is a fault. NULL allows any again. The list is copied, and a negative id is
 * skipped. Like vpmt_pass(), it needs events=on. */
#define vpmt_expect(...) vpmt_expect_at(__VA_ARGS__, __FILE__, __LINE__)

struct vpmt_point {
    const char *name, *file;
    unsigned line;
    uint32_t run; /* of the log that has the tally */
    volatile struct vpmt_tally *tally;
};

void vpmt_pass_at(struct vpmt_point *point);
void vpmt_expect_at(const long *peers, size_t count, const char *file, unsigned line);
void vpmt_phase_at(const char *name, const char *file, unsigned line);
void vpmt_mark_at(const char *name, const char *file, unsigned line);

#ifdef __cplusplus
}
#endif

#endif
