#include "host/cmd/sim/plan.h"

#include "base/file.h"
#include "base/text.h"

#include <stdlib.h>
#include <unistd.h>
#include <vpmt/memory.h>

bool plan_check_dead_nodes(const struct plan *plan, const struct net *net, struct error *error)
{
    for (size_t i = 0; i < plan->dead_nodes.count; i++)
        if (net_find_node(net, plan->dead_nodes.items[i]) == NET_NONE)
            return fail(error, "--dead: there is no node %s; 'vpmt-net show' lists them",
                        plan->dead_nodes.items[i]);
    return true;
}

static bool spares_inputs(const struct plan *plan, const char *name, struct error *error)
{
    char *path = string_printf("%s/%s", plan->folder, name);
    if (!path)
        return fail_memory(error);
    const bool ok = (!file_is_same(path, plan->net_path) &&
                     !(plan->boot_path && file_is_same(path, plan->boot_path))) ||
                    fail(error, "%s is an input, and would be lost; give -o another folder", path);
    free(path);
    return ok;
}

bool plan_prepare_folder(const struct plan *plan, struct error *error)
{
    const char *folder = plan->folder;
    return !folder ||
           (spares_inputs(plan, VPMT_FOLDER_NETWORK, error) &&
            spares_inputs(plan, VPMT_FOLDER_DUMP, error) &&
            spares_inputs(plan, VPMT_FOLDER_NOTES, error) && file_make_folder(folder, error) &&
            (access(folder, W_OK | X_OK) == 0 || fail_errno(error, "cannot write in %s", folder)));
}

void plan_suggest_instrumenting(const struct plan *plan, const char *text)
{
    struct buffer word = {0};
    text_add_shell_word(&word, plan->net_path);
    warn(&plan->warnings, "%s: vpmt-net instrument %s", text, buffer_text(&word));
    buffer_free(&word);
}
