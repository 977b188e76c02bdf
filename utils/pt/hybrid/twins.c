#include "utils/pt/hybrid/twins.h"

#include <inttypes.h>

/* With `id`, the key is added if it is new. It takes the key over. */
static uint32_t look_up(struct twins *twins, char *key, uint32_t id)
{
	const uint64_t *known = string_map_find(&twins->by_key, key);

	if (known || id == NO_ID) {
		free(key);
		return known ? *known : NO_ID;
	}
	vector_push(&twins->keys, key);
	string_map_set(&twins->by_key, key, id);
	return id;
}

static char *key_of_code(const struct trace_function *function, const char *module_name)
{
	return xasprintf("%s/%" PRIx64, module_name, function->offset);
}

/* A copy such as `f.constprop.0` tells -finstrument-functions' hooks that it is `f`. */
static char *key_of_name(const struct trace_function *function, const char *module_name)
{
	const char *symbol = function->symbol;
	const char *copy = strstr(symbol, ".constprop.") ?: strstr(symbol, ".isra.");
	size_t length = copy && !strstr(symbol, ".part.") ? strcspn(symbol, ".") : strlen(symbol);

	return xasprintf("%s:%.*s", module_name, (int)length, symbol);
}

void twins_init(struct twins *twins, const struct trace *hooked)
{
	*twins = (struct twins){0};
	for (uint32_t id = 0; id < hooked->functions.count; id++) {
		const struct trace_function *function = &hooked->functions.items[id];
		const char *module = hooked->modules.items[function->module].name;
		struct twin twin = {NO_ID, NO_ID};

		if (function->is_library_call) {
			twin.imported = look_up(twins, xstrdup(function->symbol), id);
		} else {
			twin.hooked = look_up(twins, key_of_code(function, module), id);
			if (!strchr(function->symbol, '.'))
				look_up(twins, key_of_name(function, module), twin.hooked);
		}
		vector_push(&twins->by_function, twin);
	}
}

void twins_deinit(struct twins *twins)
{
	vector_deinit(&twins->by_function);
	string_map_deinit(&twins->by_key);
	string_vector_deinit(&twins->keys);
}

void twins_add(struct twins *twins, uint32_t id, const struct trace_function *function,
	       const char *module_name)
{
	struct twin twin = {
		.hooked = look_up(twins, key_of_code(function, module_name), NO_ID),
		.imported = look_up(twins, xstrdup(function->symbol), NO_ID),
	};

	if (twin.hooked == NO_ID && strchr(function->symbol, '.'))
		twin.hooked = look_up(twins, key_of_name(function, module_name), NO_ID);
	vector_extend_to(&twins->by_function, (size_t)id + 1);
	twins->by_function.items[id] = twin;
}
