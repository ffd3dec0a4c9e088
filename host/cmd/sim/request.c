#include "host/cmd/sim/request.h"

#include "base/file.h"
#include "base/text.h"

#include <stdlib.h>
#include <unistd.h>
#include <vpmt/memory.h>

bool request_check_dead_nodes(const struct request *request, const struct net *net,
                              struct error *error)
{
    for (size_t i = 0; i < request->dead_nodes.count; i++)
        if (net_find_node(net, request->dead_nodes.items[i]) == NET_NONE)
            return fail(error, "--dead: there is no node %s; 'vpmt-net show' lists them",
                        request->dead_nodes.items[i]);
    return true;
}

static bool check_not_input(const struct request *request, const char *name, struct error *error)
{
    const struct path path = path_printf("%s/%s", request->folder, name);
    return (!file_is_same(path.text, request->net_path) &&
            !(request->boot_path && file_is_same(path.text, request->boot_path))) ||
           fail(error, "%s is an input, and would be lost; give -o another folder", path.text);
}

bool request_prepare_folder(const struct request *request, struct error *error)
{
    const char *folder = request->folder;
    return !folder ||
           (check_not_input(request, VPMT_FOLDER_NETWORK, error) &&
            check_not_input(request, VPMT_FOLDER_DUMP, error) &&
            check_not_input(request, VPMT_FOLDER_NOTES, error) && file_make_folder(folder, error) &&
            (access(folder, W_OK | X_OK) == 0 || fail_errno(error, "cannot write in %s", folder)));
}

void request_suggest_instrumenting(const struct request *request, const char *text)
{
    struct buffer word = {0};
    text_add_shell_word(&word, request->net_path);
    warn(&request->warnings, "%s: vpmt-net instrument %s", text, buffer_text(&word));
    buffer_free(&word);
}
