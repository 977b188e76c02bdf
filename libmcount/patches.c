#include "libmcount/patches.h"

#include "arch/x86_64/runtime/code_edit.h"
#include "libmcount/session.h"
#include "libmcount/strings.h"
#include "libmcount/trampolines.h"
#include "utils/base/macros.h"

#define MAX_PATCHED_FILES 4096

struct patched_file {
	const struct patch_plan *plan;
	struct trampolines trampolines; /* its bias is the file's */
};

void __fentry__(void);

/* Only the thread with the code editor adds to them. */
static struct patched_file files[MAX_PATCHED_FILES];
static uint32_t file_count;

#define for_each_file(file) \
	for (struct patched_file *file = files; file < files + LOAD(file_count); file++)

static struct patched_file *find_file(const struct module *module, const struct patch_plan *plan)
{
	for_each_file(file) {
		if (file->plan == plan && file->trampolines.bias == module->file.bias)
			return file;
	}
	return NULL;
}

static const struct patched_file *file_with_trampoline(uintptr_t address)
{
	for_each_file(file) {
		if (span_holds(file->trampolines.code, address))
			return file;
	}
	return NULL;
}

/* How far the hooking of library calls has moved the patch's operand. */
static uint32_t operand_shift(const struct planned_patch *patch, uintptr_t address)
{
	if (!patch->operand_copy)
		return 0;
	return *(const distance *)(address + patch->operand_offset) -
	       *(const distance *)(patch->original + patch->operand_offset);
}

/* False if a debugger, the loader or the program itself has changed the code. */
static bool is_as_planned(const struct planned_patch *patch, uintptr_t address)
{
	size_t head = patch->operand_copy ? patch->operand_offset : patch->size;
	size_t tail = patch->operand_copy ? head + sizeof(distance) : head;

	return same_bytes((const void *)address, patch->original, head) &&
	       same_bytes((const void *)(address + tail), patch->original + tail,
			  patch->size - tail);
}

static void aim_at_file(const struct patch_plan *plan, uintptr_t code, uintptr_t bias)
{
	for (uint32_t i = 0; i < plan->fixup_count; i++)
		*(distance *)(code + plan_fixups(plan)[i]) += bias - code;
	*(uintptr_t *)code = (uintptr_t)__fentry__;
}

static struct patched_file *add_file(const struct module *module, const struct patch_plan *plan)
{
	struct span file_span = {module->start, module->end};
	void *memory =
		file_count < MAX_PATCHED_FILES ? map_near(file_span, plan_image_size(plan)) : NULL;
	struct span code = {(uintptr_t)memory, (uintptr_t)memory + plan->code_size};

	if (!memory)
		return NULL;
	copy_bytes(memory, plan_code(plan), plan_image_size(plan));
	aim_at_file(plan, code.start, module->file.bias);
	if (!make_executable(memory, plan_image_size(plan))) {
		unmap_memory(memory, plan_image_size(plan));
		return NULL;
	}

	struct patched_file *file = &files[file_count];

	file->plan = plan;
	trampolines_announce(&file->trampolines, code, module->file.bias);
	ADD(file_count, 1);
	return file;
}

static uint32_t planned_operand(const struct patched_file *file, const struct planned_patch *patch)
{
	return *(const distance *)(plan_code(file->plan) + patch->operand_copy) +
	       (file->trampolines.bias - file->trampolines.code.start);
}

static bool has_hooked_operand(const struct patched_file *file, const struct planned_patch *patch)
{
	return patch->operand_copy &&
	       *(const distance *)(file->trampolines.code.start + patch->operand_copy) !=
		       planned_operand(file, patch);
}

static bool carry_operand(struct code_editor *editor, const struct patched_file *file,
			  const struct planned_patch *patch)
{
	uint32_t shift = operand_shift(patch, file->trampolines.bias + patch->address);
	uintptr_t copy = file->trampolines.code.start + patch->operand_copy;

	if (!shift)
		return true;
	if (!code_editor_open(editor, copy, sizeof(distance), file->trampolines.code))
		return false;
	*(distance *)copy = planned_operand(file, patch) + shift;
	return true;
}

static bool apply(struct code_editor *editor, const struct patched_file *file,
		  const struct planned_patch *patch, struct span code)
{
	uintptr_t address = file->trampolines.bias + patch->address;

	if (!is_as_planned(patch, address) || (patch->moves_call && has_shadow_stack()) ||
	    !carry_operand(editor, file, patch) ||
	    !code_editor_open(editor, address, patch->size, code))
		return false;
	write_patch(patch, address, file->trampolines.code.start + patch->trampoline);
	return true;
}

/* The first patch is never undone, so it tells a file from a fresh copy at the same address. */
bool needs_patches(const struct module *module, const struct patch_plan *plan)
{
	return plan->patch_count &&
	       (!find_file(module, plan) ||
		is_as_planned(plan->patches, module->file.bias + plan->patches->address));
}

uint32_t apply_patches(const struct module *module, const struct patch_plan *plan)
{
	uint32_t failed = plan->patch_count;
	struct code_editor editor;

	code_editor_begin(&editor, MANY_EDITS);

	const struct patched_file *file = find_file(module, plan) ?: add_file(module, plan);

	for (uint32_t i = 0; file && i < plan->patch_count; i++)
		failed -= apply(&editor, file, &plan->patches[i], module->code);
	code_editor_end(&editor);
	return failed;
}

/* The first at or after an address in the file, or the end of the list. */
static const struct planned_patch *patch_from(const struct patch_plan *plan, uint64_t address)
{
	return &plan->patches[FIRST_WHERE(i, 0, plan->patch_count,
					  plan->patches[i].address >= address)];
}

bool follows_moved_call(uintptr_t return_address)
{
	for_each_file(file) {
		uint64_t address = return_address - file->trampolines.bias;
		const struct planned_patch *next = patch_from(file->plan, address);

		if (next != file->plan->patches && next[-1].moves_call &&
		    next[-1].address + next[-1].size == address)
			return true;
	}
	return false;
}

void try_to_unpatch(struct code_editor *editor, uintptr_t site)
{
	const struct patched_file *file = file_with_trampoline(site);
	const struct patch_plan *plan = file->plan;
	const struct planned_patch *patch =
		patch_from(plan, origin_at(&file->trampolines, site)->function);

	if (patch == plan->patches || patch == plan->patches + plan->patch_count ||
	    patch->must_stay)
		return;

	uintptr_t address = file->trampolines.bias + patch->address;
	const struct module *module = known_module_holding(address);

	if (module && span_holds(module->code, address) &&
	    can_undo_patch(patch, address, site - TRAMPOLINE_SITE_OFFSET) &&
	    !has_hooked_operand(file, patch) && code_editor_open(editor, address, 1, module->code))
		undo_patch(patch, address);
}
