#include "host/view/app/keys.h"

#include "host/view/widgets/prompt.h"

#include <string.h>

void keys_type(struct view *view, const char *text)
{
    if (view->prompt.question)
        prompt_type(view, text);
    else
        keys_press(view, text);
}

bool keys_press(struct view *view, const char *key)
{
    if (view->prompt.question && strcmp(key, "Ctrl+Q") != 0) {
        prompt_press(view, key);
        return true;
    }
    for (const struct binding *binding = key_bindings; binding->key; binding++)
        if (binding->act && strcmp(binding->key, key) == 0) {
            binding->act(view, binding->amount);
            return true;
        }
    return false;
}
