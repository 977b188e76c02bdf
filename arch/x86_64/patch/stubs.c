#include "arch/x86_64/patch/stubs.h"

#include <stddef.h>

#include "arch/x86_64/opcodes.h"
#include "libmcount/layout.h"

#define GUARD_SIZE 15
/* push $argument; jmp *hook(%rip) */
#define LAUNCH_SIZE 11

void stubs_init(struct stubs *stubs)
{
	*stubs = (struct stubs){0};
	stubs_put(stubs, (const uint64_t[HOOK_KINDS]){0}, HOOK_KINDS * sizeof(uint64_t));
}

void stubs_deinit(struct stubs *stubs)
{
	text_deinit(&stubs->code);
	vector_deinit(&stubs->origins);
	vector_deinit(&stubs->fixups);
	vector_deinit(&stubs->edits);
	vector_deinit(&stubs->marks);
}

void stubs_put_across(struct stubs *stubs, const char *bytes, size_t size)
{
	for (size_t part; size; bytes += part, size -= part) {
		part = MIN(size, ORIGIN_SPAN - stubs_here(stubs) % ORIGIN_SPAN);
		if (stubs_here(stubs) % ORIGIN_SPAN == 0)
			*vector_add(&stubs->origins) = (struct origin){0};
		stubs_put_within(stubs, bytes, part);
	}
}

void stubs_finish(struct stubs *stubs)
{
	while (stubs_here(stubs) % ORIGIN_SPAN)
		STUBS_PUT(stubs, "\x90");
}

void stubs_stand_for(struct stubs *stubs, uint64_t address)
{
	uint32_t base = vector_last(&stubs->origins)->base;

	stubs->origin = address;
	stubs->pushed = 0;
	if (base && address - base >= STEP_CALLED)
		stubs_finish(stubs);
}

void stubs_stand_for_callee(struct stubs *stubs)
{
	stubs->origin = 0;
	stubs->pushed = STEP_WORDS(1);
}

static void put_number(struct stubs *stubs, uint32_t number)
{
	stubs_put(stubs, &number, sizeof(number));
}

static void add_fixup(struct stubs *stubs, enum fixup_kind kind)
{
	*vector_add(&stubs->fixups) = (struct planned_fixup){stubs_here(stubs), kind};
}

void stubs_put_distance(struct stubs *stubs, uint32_t offset)
{
	put_number(stubs, offset - (stubs_here(stubs) + sizeof(uint32_t)));
}

void stubs_put_file_distance(struct stubs *stubs, uint64_t address, int trailing)
{
	add_fixup(stubs, FIXUP_DISTANCE);
	stubs_put_distance(stubs, address - trailing);
}

void stubs_set_distance(struct stubs *stubs, uint32_t end, uint32_t offset)
{
	uint32_t distance = offset - end;

	memcpy(stubs->code.data + end - sizeof(distance), &distance, sizeof(distance));
}

/* Tests a number that may lie anywhere, and skips `distance` bytes if the hook is off. */
static void put_guard(struct stubs *stubs, enum fixup_kind kind, uint64_t offset, uint8_t distance)
{
	bool is_sleep = kind == FIXUP_HOLDS;

	STUBS_PUT(stubs, "\x50"); /* push %rax */
	stubs->pushed += STEP_WORDS(1);
	stubs_put(stubs, is_sleep ? "\xa1" : "\xa0", 1); /* movabs to %eax, or to %al */
	add_fixup(stubs, kind);
	stubs_put(stubs, &offset, sizeof(offset));
	stubs_put(stubs, is_sleep ? "\x85\xc0\x58" : "\x84\xc0\x58", 3); /* test; pop %rax */
	stubs->pushed -= STEP_WORDS(1);
	stubs_put(stubs, is_sleep ? "\x74" : "\x75", 1); /* jz, or jnz */
	stubs_put(stubs, &distance, 1);
}

static bool is_exit(enum hook_kind kind)
{
	return kind >= HOOK_EXIT && kind <= HOOK_WATCHED_RETURN;
}

static void put_guards(struct stubs *stubs, struct hook hook)
{
	bool ends_call = hook.kind >= HOOK_EXIT;
	size_t culled = offsetof(struct session, is_culled) + (size_t)hook.site * 2 + ends_call;

	if (hook.guards & GUARD_SLEEP)
		put_guard(stubs, FIXUP_HOLDS, 0,
			  LAUNCH_SIZE + (hook.guards & GUARD_CULL ? GUARD_SIZE : 0));
	if (hook.guards & GUARD_CULL)
		put_guard(stubs, FIXUP_SESSION, culled, LAUNCH_SIZE);
}

void stubs_put_launcher(struct stubs *stubs, struct hook hook, unsigned int slot_distance)
{
	stubs_stand_for_callee(stubs);
	put_guards(stubs, hook);
	STUBS_PUT(stubs, "\x68");
	if (hook.kind == HOOK_WATCHED_RETURN)
		add_fixup(stubs, FIXUP_WATCH);
	else if (!is_exit(hook.kind))
		add_fixup(stubs, FIXUP_MODULE);
	put_number(stubs, hook.site | slot_distance << ARGUMENT_SITE_BITS);
	stubs->pushed += STEP_WORDS(1);
	stubs_mark(stubs, STUB_LAUNCH, hook.kind);
	STUBS_PUT(stubs, "\xff\x25");
	stubs_put_distance(stubs, hook.kind * sizeof(uint64_t));
	stubs->pushed -= STEP_WORDS(1);
	if (hook.guards)
		STUBS_PUT(stubs, "\xc3");
}

uint32_t stubs_add_launcher(struct stubs *stubs, struct hook hook, unsigned int slot_distance)
{
	uint32_t start = stubs_here(stubs);

	stubs_put_launcher(stubs, hook, slot_distance);
	return start;
}

static void put_import_jump(struct stubs *stubs, uint64_t got_address, uint32_t stub_number)
{
	if (stub_number) {
		STUBS_PUT(stubs, "\x41\xbb"); /* mov $number, %r11d */
		put_number(stubs, stub_number - 1);
	}
	STUBS_PUT(stubs, "\xff\x25");
	stubs_put_file_distance(stubs, got_address, 0);
}

uint32_t stubs_add_import(struct stubs *stubs, struct hook hook, uint64_t got_address,
			  uint32_t stub_number, struct hook wrapper)
{
	uint32_t launcher = hook.kind ? stubs_add_launcher(stubs, hook, 0) : 0;
	uint32_t jump = stubs_here(stubs);

	stubs_stand_for_callee(stubs);
	if (wrapper.kind && stub_number)
		put_import_jump(stubs, got_address, stub_number);

	uint32_t start = stubs_here(stubs);

	if (launcher) {
		stubs_mark(stubs, STUB_IMPORT, 0);
		STUBS_PUT(stubs, "\xe8");
		stubs_put_distance(stubs, launcher);
	}
	if (!wrapper.kind) {
		put_import_jump(stubs, got_address, stub_number);
		return start;
	}
	/* The wrapper goes on to r11, which lazy binding may need for the number. */
	if (stub_number) {
		STUBS_PUT(stubs, "\x4c\x8d\x1d"); /* lea jump(%rip), %r11 */
		stubs_put_distance(stubs, jump);
	} else {
		STUBS_PUT(stubs, "\x4c\x8b\x1d"); /* mov entry(%rip), %r11 */
		stubs_put_file_distance(stubs, got_address, 0);
	}
	stubs_put_launcher(stubs, wrapper, 0);
	return start;
}

uint32_t stubs_add_jump(struct stubs *stubs, uint64_t target)
{
	uint32_t start = stubs_here(stubs);

	stubs_stand_for_callee(stubs);
	/* The first is skipped until it is aimed. */
	STUBS_PUT(stubs, "\xe9\0\0\0\0\xe9");
	stubs_put_file_distance(stubs, target, 0);
	return start;
}

void stubs_aim(struct stubs *stubs, uint32_t jump, uint32_t target)
{
	stubs_set_distance(stubs, jump + JUMP_SIZE, target);
}

void stubs_edit(struct stubs *stubs, uint64_t address, const uint8_t *original, const void *bytes,
		size_t size, uint32_t stub)
{
	struct planned_edit *edit = vector_add(&stubs->edits);

	*edit = (struct planned_edit){.address = address, .stub = stub, .size = size};
	memcpy(edit->original, original, size);
	memcpy(edit->bytes, bytes, size);
}

void stubs_redirect(struct stubs *stubs, const struct instruction *transfer, uint32_t stub)
{
	/* A REX prefix fills the extra byte. It also keeps an operand-size prefix from counting. */
	const uint8_t direct[LONGEST_EDIT] = {0x48, is_call(transfer) ? OPCODE_CALL : OPCODE_JUMP};
	size_t size = target_of(transfer) ? sizeof(uint32_t) : sizeof(direct);

	stubs_edit(stubs, transfer->end - size, transfer->bytes + transfer->form.size - size,
		   direct, size, stub);
}
