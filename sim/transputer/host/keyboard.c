#include "sim/transputer/host/keyboard.h"

#include "base/array.h"

#include <poll.h>
#include <stdio.h>
#include <termios.h>
#include <unistd.h>

enum { POLL_MS = 100 };

static const int abrupt_signals[] = {SIGQUIT, SIGTSTP, SIGABRT, SIGSEGV, SIGBUS,  SIGFPE,
                                     SIGILL,  SIGXCPU, SIGXFSZ, SIGALRM, SIGUSR1, SIGUSR2};

/* At file scope, for the signal handler. */
static volatile sig_atomic_t raw_file = -1;
static struct termios cooked;
static struct sigaction old_actions[COUNT_OF(abrupt_signals)];

void keyboard_restore(void)
{
    if (raw_file < 0)
        return;
    tcsetattr(raw_file, TCSANOW, &cooked);
    for (size_t i = 0; i < COUNT_OF(abrupt_signals); i++)
        sigaction(abrupt_signals[i], &old_actions[i], NULL);
    raw_file = -1;
}

static void restore_and_pass_on(int signal)
{
    keyboard_restore();
    raise(signal);
}

/* Ctrl+C and output are left alone. */
static void make_raw(int file)
{
    if (raw_file >= 0 || tcgetattr(file, &cooked) != 0)
        return;
    struct termios raw = cooked;
    raw.c_iflag &= ~(tcflag_t)ICRNL;
    raw.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
    raw.c_cc[VMIN] = 1;
    raw.c_cc[VTIME] = 0;
    const struct sigaction action = {.sa_handler = restore_and_pass_on, .sa_flags = SA_RESTART};
    for (size_t i = 0; i < COUNT_OF(abrupt_signals); i++)
        sigaction(abrupt_signals[i], &action, &old_actions[i]);
    raw_file = file;
    tcsetattr(file, TCSANOW, &raw);
}

static int take(struct keyboard *keyboard, bool is_raw, bool waits)
{
    do {
        if (is_raw) /* each time round, since Ctrl+Z undoes it */
            make_raw(keyboard->file);
        if (poll(&(struct pollfd){keyboard->file, POLLIN, 0}, 1, waits ? POLL_MS : 0) > 0) {
            unsigned char byte;
            keyboard->has_ended = read(keyboard->file, &byte, 1) != 1;
            return keyboard->has_ended ? EOF : byte;
        }
    } while (waits && !(keyboard->interrupted && *keyboard->interrupted));
    return EOF;
}

int keyboard_byte(struct keyboard *keyboard)
{
    keyboard_restore();
    keyboard->follows_return = false;
    return take(keyboard, false, true);
}

int keyboard_key(struct keyboard *keyboard, bool waits)
{
    int key = take(keyboard, true, waits);
    if (key == '\n' && keyboard->follows_return) {
        keyboard->follows_return = false;
        key = take(keyboard, true, waits);
    }
    if (key != EOF)
        keyboard->follows_return = key == '\r';
    return key == '\n' ? '\r' : key;
}
