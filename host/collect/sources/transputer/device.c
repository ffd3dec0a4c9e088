/* The driver accepts timeouts but ignores them, so an alarm ends a transfer that is stuck. It also
 * refuses every ioctl after a transfer, until it is opened again. */
#include "host/collect/sources/transputer/device.h"

#include "base/array.h"
#include "base/units.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/time.h>
#include <unistd.h>

struct device {
    struct adapter adapter;
    const struct device_calls *calls;
    int descriptor;
    struct sigaction old_alarm;
};

static int system_open(const char *path)
{
    return open(path, O_RDWR | O_NOCTTY | O_CLOEXEC);
}

static int system_ioctl(int descriptor, enum device_request request)
{
    return ioctl(descriptor, request, 0);
}

const struct device_calls device_system_calls = {system_open, system_ioctl, read, write, close};

static bool fail_open(const char *path, struct error *error)
{
    if (errno == ENOENT || errno == ENODEV || errno == ENXIO)
        return fail(error, "there is no link device %s; load the board's driver, and make the node",
                    path);
    if (errno == EBUSY)
        return fail(error, "%s is busy; end the server that has it open", path);
    return fail_errno(error, "cannot open %s", path);
}

static bool control(struct adapter *adapter, enum device_request request, int *result,
                    struct error *error)
{
    struct device *own = (struct device *)adapter;
    *result = own->calls->ioctl(own->descriptor, request);
    if (*result < 0 && errno == ENODEV) {
        own->calls->close(own->descriptor);
        own->descriptor = own->calls->open(adapter->name);
        if (own->descriptor < 0)
            return fail_open(adapter->name, error);
        *result = own->calls->ioctl(own->descriptor, request);
    }
    return *result >= 0 ||
           fail(error, "%s is not a transputer link; name one such as link:/dev/link0",
                adapter->name);
}

static bool reset(struct adapter *adapter, bool with_analyse, struct error *error)
{
    return control(adapter, with_analyse ? DEVICE_ANALYSE : DEVICE_RESET, &(int){0}, error);
}

static bool test_error(struct adapter *adapter, bool *is_set, struct error *error)
{
    int result;
    const bool ok = control(adapter, DEVICE_ERROR, &result, error);
    *is_set = result > 0;
    return ok;
}

/* The alarm repeats, in case the first signal comes before the system call. 0 turns it off. */
static void set_alarm(int64_t ns)
{
    const struct timeval time = {(time_t)(ns / NS_PER_S), (suseconds_t)(ns % NS_PER_S / NS_PER_US)};
    setitimer(ITIMER_REAL, &(struct itimerval){time, time}, NULL);
}

/* Reads into `in`, or else writes `out`. The driver does not say how far a failed call got, so
 * none is tried again; it gives EINVAL for a link that takes no bytes. */
static bool transfer(struct device *own, uint8_t *in, const uint8_t *out, size_t size,
                     int64_t timeout, size_t *done, struct error *error)
{
    ssize_t count = 1;
    int problem = 0;
    for (*done = 0; count > 0 && *done < size; *done += (size_t)MAX(count, 0)) {
        set_alarm(MAX(timeout, NS_PER_MS));
        count = in ? own->calls->read(own->descriptor, in + *done, size - *done)
                   : own->calls->write(own->descriptor, out + *done, size - *done);
        problem = errno;
        set_alarm(0);
    }
    errno = problem;
    return count >= 0 || errno == EINTR || errno == EINVAL ||
           fail_errno(error, "lost %s", own->adapter.name);
}

static bool write_link(struct adapter *adapter, const uint8_t *bytes, size_t size, int64_t timeout,
                       size_t *done, struct error *error)
{
    return transfer((struct device *)adapter, NULL, bytes, size, timeout, done, error);
}

static bool read_link(struct adapter *adapter, uint8_t *bytes, size_t size, int64_t timeout,
                      size_t *done, struct error *error)
{
    return transfer((struct device *)adapter, bytes, NULL, size, timeout, done, error);
}

static void close_link(struct adapter *adapter)
{
    struct device *own = (struct device *)adapter;
    sigaction(SIGALRM, &own->old_alarm, NULL);
    if (own->descriptor >= 0)
        own->calls->close(own->descriptor);
    free(own);
}

static void wake(int signal_number)
{
    (void)signal_number;
}

struct adapter *device_open(const char *path, const struct device_calls *calls, struct error *error)
{
    struct device *own = malloc(sizeof *own);
    if (!own) {
        (void)fail_memory(error);
        return NULL;
    }
    *own = (struct device){.adapter = {reset, test_error, write_link, read_link, close_link, path},
                           .calls = calls,
                           .descriptor = calls->open(path)};
    if (own->descriptor < 0) {
        fail_open(path, error);
        free(own);
        return NULL;
    }
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = wake}, &own->old_alarm);
    return &own->adapter;
}
