#include "utils/symbols/hook_names.h"

#include "utils/base/strings.h"

static const char *const entry_hooks[] = {"mcount", "_mcount", "__fentry__",
					  "__cyg_profile_func_enter"};

static const char *const other_hooks[] = {
	"__cyg_profile_func_exit",
	"__return__",
	"__monstartup",
	"monstartup",
	"_mcleanup",
	"__gmon_start__",
	"__libc_start_main",
	"__cxa_finalize",
	"_ITM_registerTMCloneTable",
	"_ITM_deregisterTMCloneTable",
};

bool is_entry_hook(const char *name)
{
	return is_among(name, entry_hooks);
}

bool is_runtime_hook(const char *name)
{
	return is_entry_hook(name) || is_among(name, other_hooks);
}

bool module_calls_entry_hook(struct elf_module *module)
{
	for (size_t i = 0; i < ARRAY_SIZE(entry_hooks); i++) {
		if (elf_module_refers_to(module, entry_hooks[i]))
			return true;
	}
	return false;
}
