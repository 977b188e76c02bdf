/* What the rules say about which functions need a hook: -P and -U, and what filters rule out. */
#pragma once

#include "utils/filter/filter.h"

enum patch_scope {
	PATCH_NOTHING,
	PATCH_PROGRAM,
	PATCH_ANY_FILE, /* some -P names a module */
};

enum patch_scope filter_rules_patch_scope(const struct filter_rules *rules);
/* False if no -P looks in this module. One that names none looks in the executable. */
bool filter_rules_may_patch(const struct filter_rules *rules, const char *module, bool is_program);
/* True if the last -P or -U that matches is a -P. */
bool filter_rules_want_patch(const struct filter_rules *rules,
			     const struct function_names *function, bool is_program);
/* True if it is a -U, which drops the calls of a function that was compiled with hooks too. */
bool filter_rules_unpatch(const struct filter_rules *rules, const struct function_names *function);

/* False if every function needs its hook. */
bool filter_rules_spare_hooks(const struct filter_rules *rules);

enum hook_need {
	HOOK_NEED_NONE,        /* its calls are never kept, and change the fate of no others */
	HOOK_NEED_FOR_CALLEES, /* only so that they are dropped with it */
	HOOK_NEED_IN_SELECTION,
	HOOK_NEED_ALWAYS,
};

/* True if a rule with `if:` names it. A filter binds such a rule only once it knows the values. */
bool filter_rules_test_arguments(const struct filter_rules *rules,
				 const struct function_names *function);
enum hook_need filter_hook_need(const struct filter *filter, uint32_t function);
/* True if a rule picks the function out, and not just its hook. */
bool filter_singles_out(const struct filter *filter, uint32_t function);
/* A -L that has matched in the other filter counts as used in this one. */
void filter_take_location_uses(struct filter *filter, const struct filter *other);
