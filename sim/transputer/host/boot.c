#include "sim/transputer/host/boot.h"

#include "base/units.h"

/* After an exit request, for the other nodes to finish too. */
#define LINGER_NS (10 * NS_PER_MS)

bool boot_and_serve(struct machine *machine, const struct buffer *file, struct iserver *server,
                    struct progress *progress, struct boot_result *result, struct error *error)
{
    *result = (struct boot_result){
        .taken = machine_write(machine, file->data, file->size, MACHINE_NO_TIMEOUT)};
    struct buffer reply = {0};
    enum iserver_state state = ISERVER_SERVING;
    for (bool goes_on = result->taken == file->size; goes_on;) {
        uint8_t request[2 + UINT16_MAX];
        size_t size = 0, got = machine_read(machine, request, 2, MACHINE_NO_TIMEOUT);
        if (got == 2 && (size = (size_t)request[1] << 8 | request[0]) > 0)
            got += machine_read(machine, request + 2, size, MACHINE_NO_TIMEOUT);
        if (got < 2 + size) {
            result->stray = got;
            break;
        }
        progress_end(progress);
        state = iserver_answer(server, request + 2, size, machine_now(machine), &reply);
        /* A program need not take the reply to its exit. */
        const int64_t timeout_ns = state == ISERVER_SERVING ? MACHINE_NO_TIMEOUT : LINGER_NS;
        if (reply.failed)
            break;
        const size_t untaken =
            reply.size - machine_write(machine, reply.data, reply.size, timeout_ns);
        result->untaken = state == ISERVER_SERVING ? untaken : 0;
        goes_on = untaken == 0 && state == ISERVER_SERVING;
    }
    result->has_exited = state == ISERVER_EXITED;
    if (result->has_exited)
        machine_wait(machine, LINGER_NS);
    progress_end(progress);
    const bool ok = !reply.failed || fail_memory(error);
    buffer_free(&reply);
    return ok;
}
