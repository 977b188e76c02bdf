#include "libmcount/patches.h"

#include "arch/x86_64/runtime/code_edit.h"
#include "arch/x86_64/runtime/trampoline_unwind.h"
#include "libmcount/debugger.h"
#include "libmcount/session.h"
#include "libmcount/strings.h"

#define MAX_PATCHED_FILES 4096

typedef uint32_t __attribute__((aligned(1), may_alias)) distance; /* modulo 2^32 */

struct patched_file {
	const struct patch_plan *plan;
	uintptr_t bias;
	struct span trampolines;
	struct debugger_note note;
	struct trampoline_unwind unwind;
};

void __fentry__(void);

/* Only the thread with the code editor adds to them. */
static struct patched_file files[MAX_PATCHED_FILES];
static uint32_t file_count;

#define for_each_file(file) \
	for (struct patched_file *file = files; file < files + LOAD(file_count); file++)

static struct patched_file *find_file(const struct module *module, const struct patch_plan *plan)
{
	for_each_file(file)
	{
		if (file->plan == plan && file->bias == module->file.bias)
			return file;
	}
	return NULL;
}

static const struct patched_file *file_with_trampoline(uintptr_t address)
{
	for_each_file(file)
	{
		if (span_holds(file->trampolines, address))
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

static void aim_at_file(const struct patched_file *file)
{
	const struct patch_plan *plan = file->plan;
	uintptr_t code = file->trampolines.start;

	for (uint32_t i = 0; i < plan->fixup_count; i++)
		*(distance *)(code + plan_fixups(plan)[i]) += (file->bias - code);
	*(uintptr_t *)code = (uintptr_t)__fentry__;
}

static struct patched_file *add_file(const struct module *module, const struct patch_plan *plan)
{
	struct patched_file *file = &files[file_count];
	uint8_t *code =
		file_count < MAX_PATCHED_FILES
			? map_near((struct span){module->start, module->end}, plan_image_size(plan))
			: NULL;

	if (!code)
		return NULL;
	file->plan = plan;
	file->bias = module->file.bias;
	file->trampolines = (struct span){(uintptr_t)code, (uintptr_t)code + plan->code_size};
	copy_bytes(code, plan_code(plan), plan_image_size(plan));
	aim_at_file(file);
	if (!make_executable(code, plan_image_size(plan))) {
		unmap_memory(code, plan_image_size(plan));
		return NULL;
	}
	trampoline_unwind_init(&file->unwind, (uintptr_t)code, plan->code_size, file->bias);
	debugger_announce(
		&file->note, file->trampolines,
		(struct span){(uintptr_t)file->unwind.frames, (uintptr_t)(&file->unwind + 1)});
	ADD(file_count, 1);
	return file;
}

static uint32_t planned_operand(const struct patched_file *file, const struct planned_patch *patch)
{
	return *(const distance *)(plan_code(file->plan) + patch->operand_copy) +
	       (file->bias - file->trampolines.start);
}

static bool has_hooked_operand(const struct patched_file *file, const struct planned_patch *patch)
{
	return patch->operand_copy &&
	       *(const distance *)(file->trampolines.start + patch->operand_copy) !=
		       planned_operand(file, patch);
}

static bool carry_operand(struct code_editor *editor, const struct patched_file *file,
			  const struct planned_patch *patch)
{
	uint32_t shift = operand_shift(patch, file->bias + patch->address);
	uintptr_t copy = file->trampolines.start + patch->operand_copy;

	if (!shift)
		return true;
	if (!code_editor_open(editor, copy, sizeof(distance), file->trampolines))
		return false;
	*(distance *)copy = planned_operand(file, patch) + shift;
	return true;
}

static bool apply(struct code_editor *editor, const struct patched_file *file,
		  const struct planned_patch *patch, struct span code)
{
	uintptr_t address = file->bias + patch->address;

	if (!is_as_planned(patch, address) || (patch->moves_call && has_shadow_stack()) ||
	    !carry_operand(editor, file, patch) ||
	    !code_editor_open(editor, address, patch->size, code))
		return false;
	write_patch(patch, address, file->trampolines.start + patch->trampoline);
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

static const struct origin *origin_at(const struct patched_file *file, uintptr_t address)
{
	const struct origin *origins = (const struct origin *)file->trampolines.end;

	return &origins[(address - file->trampolines.start) / ORIGIN_SPAN];
}

struct site_origin origin_of_site(uintptr_t site)
{
	const struct patched_file *file = file_with_trampoline(site);

	if (!file)
		return (struct site_origin){site, false};

	const struct origin *origin = origin_at(file, site);

	return (struct site_origin){file->bias + origin->function + 1, origin->is_entry_only};
}

/* The first at or after an address in the file, or the end of the list. */
static const struct planned_patch *patch_from(const struct patch_plan *plan, uint64_t address)
{
	uint32_t low = 0;

	for (uint32_t high = plan->patch_count; low < high;) {
		uint32_t middle = low + (high - low) / 2;

		if (plan->patches[middle].address < address)
			low = middle + 1;
		else
			high = middle;
	}
	return &plan->patches[low];
}

bool follows_moved_call(uintptr_t return_address)
{
	for_each_file(file)
	{
		uint64_t address = return_address - file->bias;
		const struct planned_patch *next = patch_from(file->plan, address);

		if (next != file->plan->patches && next[-1].moves_call &&
		    next[-1].address + next[-1].size == address)
			return true;
	}
	return false;
}

struct span trampolines_at(uintptr_t address)
{
	const struct patched_file *file = file_with_trampoline(address);

	return file ? file->trampolines : (struct span){0};
}

const void *trampolines_unwind_index(uintptr_t address)
{
	const struct patched_file *file = file_with_trampoline(address);

	return file ? file->unwind.index : NULL;
}

void try_to_unpatch(struct code_editor *editor, uintptr_t site)
{
	const struct patched_file *file = file_with_trampoline(site);
	const struct patch_plan *plan = file->plan;
	const struct planned_patch *patch = patch_from(plan, origin_at(file, site)->function);

	if (patch == plan->patches || patch == plan->patches + plan->patch_count ||
	    patch->must_stay)
		return;

	uintptr_t address = file->bias + patch->address;
	const struct module *module = known_module_holding(address);

	if (module && span_holds(module->code, address) &&
	    can_undo_patch(patch, address, site - TRAMPOLINE_SITE_OFFSET) &&
	    !has_hooked_operand(file, patch) && code_editor_open(editor, address, 1, module->code))
		undo_patch(patch, address);
}
