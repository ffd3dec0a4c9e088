#include "proc.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BLOCKED_FIELD = 32, STATE_FIELD = 3 };

struct line {
    char text[1024];
};

/* Empty if it cannot be read. */
static struct line read_line(pid_t thread, const char *name)
{
    struct line line;
    snprintf(line.text, sizeof line.text, "/proc/self/task/%d/%s", thread, name);
    const int file = open(line.text, O_RDONLY | O_CLOEXEC);
    const ssize_t size = file < 0 ? 0 : read(file, line.text, sizeof line.text - 1);
    if (file >= 0)
        close(file);
    line.text[size > 0 ? size : 0] = '\0';
    return line;
}

/* The line is "running", or ends with the two registers. */
bool proc_find_sleeper(pid_t thread, struct frame *frame)
{
    struct line line = read_line(thread, "syscall");
    char *pc = strrchr(line.text, ' ');
    if (pc)
        *pc++ = '\0';
    const char *stack = strrchr(line.text, ' ');
    if (!pc || !stack)
        return false;
    *frame = (struct frame){.pc = strtoul(pc, NULL, 16)};
    frame_set(frame, STACK_POINTER, strtoul(stack, NULL, 16));
    return frame->pc;
}

/* The thread's name comes before its state, and may hold anything. */
bool proc_find_blocked(pid_t thread, unsigned long *mask)
{
    const struct line line = read_line(thread, "stat");
    const char *field = strrchr(line.text, ')');
    const bool runs = field && strncmp(field, ") R", 3) == 0;
    for (int i = STATE_FIELD; field && i <= BLOCKED_FIELD; i++)
        field = strchr(field + 1, ' ');
    *mask = field ? strtoul(field, NULL, 10) : 0;
    return runs && field;
}
