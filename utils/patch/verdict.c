#include "utils/patch/verdict.h"

#include <string.h>

#include "arch/x86_64/patch/frame_use.h"
#include "utils/base/macros.h"
#include "utils/base/strings.h"

const char *reason_text(enum reason reason)
{
	static const char *const texts[] = {
		[REASON_START_UP] = "it is the C runtime's start-up or exit code",
		[REASON_NOT_CALLED] = "it may be entered other than by a call",
		[REASON_UNREADABLE] = "it has instructions that cannot be decoded",
		[REASON_TOO_SHORT] = "it is shorter than a jump",
		[REASON_ENTERED] = "a branch can enter its first bytes",
		[REASON_IMMOVABLE] = "its first instructions cannot be moved",
	};

	return texts[reason];
}

static bool is_start_up_code(const char *name)
{
	static const char *const names[] = {
		"_start",
		"_init",
		"_fini",
		"__gmon_start__",
		"atexit",
		"frame_dummy",
		"register_tm_clones",
		"deregister_tm_clones",
		"__do_global_dtors_aux",
		"__libc_csu_init",
		"__libc_csu_fini",
		"_dl_relocate_static_pie",
	};

	return name && is_among(name, names);
}

static bool is_nameless_cold_part(const struct symbol *function, uint8_t ways, uint8_t traits)
{
	return !function->name && traits & TRAIT_STARTS_OTHERWISE &&
	       !(ways & (WAY_CALL | WAY_POINTER));
}

/*
 * The cold part of a function that has no frame starts like any function. Without a name, only its
 * habits tell it from one that is reached by tail calls or pointers.
 */
static bool may_be_cold_part(uint8_t ways, uint8_t traits, const struct frame_use *use)
{
	return ways & WAY_BRANCH || traits & TRAIT_JUMPS_INTO_OTHER ||
	       (ways & WAY_JUMP && use->uses_red_zone);
}

static bool is_entered_by_calls(const struct symbol *function, uint8_t ways, uint8_t traits,
				const struct frame_use *use)
{
	if (traits & TRAIT_STARTS_OTHERWISE)
		return false;
	if (ways & WAY_CALL)
		return true;
	/* Such as the code that a fiber's function returns to. */
	if (use->drops_stack)
		return false;
	if (!(traits & TRAIT_STARTS_AS_CALLED) && !use->returns)
		return false;
	return function->name || !may_be_cold_part(ways, traits, use);
}

static enum reason reason_against_jump(const struct census *census, const struct symbol *function,
				       uint8_t traits)
{
	const uint8_t computes_jumps = TRAIT_JUMPS_INDIRECTLY | TRAIT_TAKES_LABEL;
	struct opening opening;

	switch (opening_read(&census->map, function->address, function->address + function->size,
			     &opening)) {
	case OBSTACLE_TOO_SHORT:
		return REASON_TOO_SHORT;
	case OBSTACLE_ENTERED:
		return REASON_ENTERED;
	case OBSTACLE_IMMOVABLE:
		return REASON_IMMOVABLE;
	default:
		break;
	}
	if (traits & TRAIT_UNREADABLE && !opening_is_empty(&opening))
		return REASON_UNREADABLE;
	if ((traits & computes_jumps) == computes_jumps && !opening_is_prologue(&opening))
		return REASON_ENTERED;
	return REASON_NONE;
}

struct verdict judge_function(struct census *census, const struct symbol *function)
{
	size_t index = function - census->symbols->items;
	uint8_t ways = ways_to(&census->map, function->address);
	uint8_t traits = census->traits[index];

	if (function->owner != index || is_nameless_cold_part(function, ways, traits))
		return (struct verdict){.reason = REASON_COLD_PART};
	if (traits & TRAIT_HOOKED)
		return (struct verdict){.reason = REASON_HOOKED};
	if (is_start_up_code(function->name))
		return (struct verdict){.reason = REASON_START_UP};

	struct frame_use use =
		frame_use_of(&census->map, function->address, function->address + function->size);

	if (!is_entered_by_calls(function, ways, traits, &use))
		return (struct verdict){.reason = REASON_NOT_CALLED};

	struct verdict verdict = {
		.reason = reason_against_jump(census, function, traits),
		.is_entry_only = use.uses_return_slot,
	};

	if (verdict.reason == REASON_NONE) {
		verdict.method = METHOD_JUMP;
	} else if (verdict.reason != REASON_UNREADABLE && ways & (WAY_CALL | WAY_JUMP)) {
		verdict.method = METHOD_REDIRECTION;
		verdict.misses_calls = ways & WAY_POINTER;
	}
	return verdict;
}
