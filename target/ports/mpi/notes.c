#include "notes.h"

#include "log.h"

#include <string.h>

static void note(enum vpmt_event_kind kind, const char *name, const char *file, unsigned line,
                 long value)
{
    if (!own_log.is_on)
        return;
    if (file && strrchr(file, '/'))
        file = strrchr(file, '/') + 1;
    log_lock();
    log_update_time();
    const uint32_t site = name ? vpmt_monitor_site(own_log.monitor, name, file, line) : 0;
    *log_draft() = (struct vpmt_call){
        .event = {.what = VPMT_EVENT_WHAT(kind, site), .value = wide((uint64_t)value)}};
    log_commit();
    log_unlock();
}

note_function *vpmt_mpi_notes(void)
{
    own_log.has_threads = true;
    return note;
}
