#include "libmcount/patches.h"

#include "arch/x86_64/runtime/code_shape.h"
#include "libmcount/pending_exits.h"
#include "libmcount/session.h"
#include "libmcount/strings.h"

extern INTERNAL const uintptr_t hook_table[HOOK_KINDS];

static void fix_up(const struct module *module, struct planned_fixup fixup, uintptr_t stubs)
{
	typedef uint16_t __attribute__((aligned(1), may_alias)) half_word;
	typedef uint64_t __attribute__((aligned(1), may_alias)) whole_word;
	uintptr_t place = stubs + fixup.offset;

	switch (fixup.kind) {
	case FIXUP_DISTANCE:
		*(distance *)place += module->file.bias - stubs;
		break;
	case FIXUP_MODULE:
		*(distance *)place += (uint32_t)(module - modules) << ARGUMENT_SITE_BITS;
		break;
	case FIXUP_WATCH:
		*(half_word *)place += module->file.bias;
		break;
	default:
		*(whole_word *)place +=
			fixup.kind == FIXUP_SESSION ? (uintptr_t)session : (uintptr_t)&hook_holds;
	}
}

static bool map_stubs(struct module *module, const struct patch_plan *plan)
{
	size_t size = page_end(plan->code_size) + PAGE_BYTES;
	void *memory = map_near((struct span){module->start, module->start + module->size}, size);
	struct span stubs = {(uintptr_t)memory, (uintptr_t)memory + plan->code_size};

	if (!memory)
		return false;
	copy_bytes(memory, plan_code(plan), plan->code_size);
	copy_bytes(memory, hook_table, sizeof(hook_table));
	for (uint32_t i = 0; i < plan->fixup_count; i++)
		fix_up(module, plan_fixups(plan)[i], stubs.start);
	if (!seal_code(stubs)) {
		unmap_memory(memory, size);
		return false;
	}
	module->plan = plan;
	module->stubs = stubs;

	struct stub_notes *notes = stub_notes(module);

	trampoline_unwind_init(&notes->unwind, stubs.start, plan->code_size, plan_origins(plan),
			       module->file.bias);
	debugger_announce(&notes->debugger, stubs,
			  (struct span){(uintptr_t)notes->unwind.frames, (uintptr_t)(notes + 1)});
	return true;
}

void remove_stubs(struct module *module)
{
	struct span stubs = module->stubs;

	if (!stubs.start)
		return;
	tell_patch_news(NEWS_REMOVED, NULL, 0, stubs.start);
	debugger_withdraw(&stub_notes(module)->debugger);
	module->stubs = (struct span){0};
	unmap_memory((void *)stubs.start, page_end(stubs.end) + PAGE_BYTES - stubs.start);
}

/* False if a debugger or the loader has changed the code, or the edit is not safe here. */
static bool can_edit(const struct module *module, const struct planned_edit *edit)
{
	if (edit->flags & EDIT_MOVED_CALL)
		return !has_shadow_stack();
	return same_bytes((const void *)(module->file.bias + edit->address), edit->original,
			  edit->size);
}

/* `memory` is negative if the code is writable. */
static void make_edit(const struct module *module, const struct planned_edit *edit, long memory)
{
	uintptr_t address = module->file.bias + edit->address;
	uint8_t spare[LONGEST_EDIT];
	uint8_t *bytes = memory < 0 ? (uint8_t *)address : spare;

	copy_bytes(bytes, edit->bytes, edit->size);
	if (edit->stub)
		((distance *)(bytes + edit->size))[-1] =
			module->stubs.start + edit->stub - (address + edit->size);
	write_own_memory(memory, address, bytes, edit->size);
}

static uint32_t edit_code(const struct module *module, const struct patch_plan *plan, bool is_open,
			  long memory)
{
	const struct planned_edit *last = plan->edits + plan->edit_count;
	uint32_t failed = 0;

	for (const struct planned_edit *first = plan->edits, *end; first < last; first = end) {
		bool is_possible = is_open && can_edit(module, first);

		for (end = first + 1; end < last && !(end->flags & EDIT_STARTS_GROUP); end++)
			is_possible = is_possible && can_edit(module, end);
		failed += !is_possible;
		if (!is_possible)
			tell_patch_news(NEWS_LEFT_OUT, plan, first->address, 0);
		while (is_possible && first < end)
			make_edit(module, first++, memory);
	}
	return failed;
}

static bool for_each_segment(const struct module *module, const struct patch_plan *plan,
			     bool (*protect)(struct span code))
{
	bool all = true;

	for (size_t i = 0; i < MOST_CODE_SEGMENTS && plan->segments[i].end; i++)
		all &= protect((struct span){module->file.bias + plan->segments[i].start,
					     module->file.bias + plan->segments[i].end});
	return all;
}

/* Or else a function's first call would take these page faults. */
static void touch_hot_ranges(const struct patch_plan *plan)
{
	for (size_t i = 0; i < ARRAY_SIZE(plan->hot_ranges); i++) {
		for (uint64_t at = page_start(plan->hot_ranges[i].start);
		     at < plan->hot_ranges[i].end; at += PAGE_BYTES)
			(void)((const volatile char *)session)[at];
	}
}

/* The kernel may refuse that way too. Writing a byte as it is finds out. */
static bool takes_writes(const struct module *module, const struct patch_plan *plan, long memory)
{
	uintptr_t first = module->file.bias + plan->segments[0].start;

	return write_own_memory(memory, first, (const void *)first, 1);
}

uint32_t apply_patches(struct module *module, const struct patch_plan *plan)
{
	if (!map_stubs(module, plan))
		return edit_code(module, plan, false, -1);
	ftr_editing_code(module->start, module->size);

	bool is_writable = for_each_segment(module, plan, open_code);
	long memory = is_writable ? -1 : open_own_memory();
	uint32_t failed =
		edit_code(module, plan, is_writable || takes_writes(module, plan, memory), memory);

	close_own_memory(memory);
	for_each_segment(module, plan, close_code);
	ftr_editing_code(0, 0);
	tell_patch_news(NEWS_APPLIED, plan, module->file.bias, module->stubs.start);
	touch_hot_ranges(plan);
	return failed;
}

uintptr_t origin_of_stub(const struct module *module, uintptr_t address)
{
	uintptr_t offset = address - module->stubs.start;
	const struct origin *origin = &plan_origins(module->plan)[offset / ORIGIN_SPAN];

	return module->file.bias + origin->base +
	       (origin->steps[offset % ORIGIN_SPAN] & STEP_OFFSET);
}

bool stub_mirrors_origin(const struct module *module, uintptr_t address)
{
	uintptr_t offset = address - module->stubs.start;

	return plan_origins(module->plan)[offset / ORIGIN_SPAN].steps[offset % ORIGIN_SPAN] <
	       STEP_CALLED;
}

bool follows_moved_call(const struct module *module, uintptr_t return_address)
{
	for (uint32_t i = 0; module->plan && i < module->plan->edit_count; i++) {
		const struct planned_edit *edit = &module->plan->edits[i];

		if (edit->flags & EDIT_MOVED_CALL &&
		    module->file.bias + edit->address == return_address)
			return true;
	}
	return false;
}
