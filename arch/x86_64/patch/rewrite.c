#include "arch/x86_64/patch/rewrite.h"

#include "arch/x86_64/opcodes.h"
#include "arch/x86_64/patch/layout.h"
#include "arch/x86_64/registers.h"

enum {
	OPCODE_LONG_BRANCH = 0x80,
	CONDITION_MASK = 0x0f,
	MODRM_OPERATION = 7 << 3,
	MODRM_PUSH = 6 << 3,
	PREFIX_BND = 0xf2,
};

/* A distance that ends at `end`, and leads to a node's copy or else to a hook's launcher. */
struct reference {
	uint32_t end;
	uint32_t node;
	struct hook hook;
	uint8_t slot_distance;
};

struct rewriter {
	struct stubs *stubs;
	struct disassembly *listing;
	VECTOR(struct reference) references;
};

static void put_reference(struct rewriter *rewriter, struct reference reference)
{
	stubs_put_distance(rewriter->stubs, 0);
	reference.end = stubs_here(rewriter->stubs);
	vector_push(&rewriter->references, reference);
}

static void put_hook_call(struct rewriter *rewriter, struct hook hook, uint8_t slot_distance)
{
	STUBS_PUT(rewriter->stubs, "\xe8");
	put_reference(rewriter, (struct reference){0, NO_NODE, hook, slot_distance});
}

/* For a place at which the flags may be in use. */
static void put_careful_hook_call(struct rewriter *rewriter, struct hook hook)
{
	STUBS_PUT(rewriter->stubs, "\x9c"); /* pushf */
	rewriter->stubs->pushed += STEP_WORDS(1);
	put_hook_call(rewriter, hook, hook.kind == HOOK_SYSCALL ? 0 : GPR_SIZE);
	STUBS_PUT(rewriter->stubs, "\x9d"); /* popf */
	rewriter->stubs->pushed -= STEP_WORDS(1);
}

static void put_syscall_hook(struct rewriter *rewriter, struct hook hook)
{
	STUBS_PUT(rewriter->stubs, "\x48\x8d\x64\x24\x80"); /* lea -128(%rsp), %rsp */
	rewriter->stubs->pushed = STEP_RED_ZONE;
	put_careful_hook_call(rewriter, hook);
	STUBS_PUT(rewriter->stubs, "\x48\x8d\xa4\x24\x80\0\0\0");
	rewriter->stubs->pushed = 0;
	vector_last(&rewriter->stubs->marks)->offset = stubs_here(rewriter->stubs);
}

static void put_jump_home(struct stubs *stubs, uint64_t address)
{
	STUBS_PUT(stubs, "\xe9");
	stubs_put_file_distance(stubs, address, 0);
}

/* Returns where the copy starts. */
static char *put_copy(struct stubs *stubs, const struct instruction *instruction)
{
	const struct form *form = &instruction->form;
	int rest = form->displacement_offset + (int)sizeof(int32_t);

	if (form->base == BASE_CODE) {
		stubs_put(stubs, instruction->bytes, form->displacement_offset);
		stubs_put_file_distance(stubs, reference_of(instruction), form->size - rest);
		stubs_put(stubs, instruction->bytes + rest, form->size - rest);
	} else {
		stubs_put(stubs, instruction->bytes, form->size);
	}
	return stubs->code.data + stubs_here(stubs) - form->size;
}

/* Pushes the target of an indirect call or jump. */
static void put_push_of_target(struct stubs *stubs, const struct instruction *transfer)
{
	uint8_t *copy = (uint8_t *)put_copy(stubs, transfer);
	uint8_t *modrm = copy + transfer->form.modrm_offset;

	*modrm = (*modrm & ~MODRM_OPERATION) | MODRM_PUSH;
	if (*copy == PREFIX_BND)
		*copy = OPCODE_NOP;
	stubs->pushed += STEP_WORDS(1);
}

static void put_pointer_check(struct rewriter *rewriter, const struct node *node)
{
	const struct instruction *transfer = &node->instruction;
	struct hook hook = {transfer->form.size | node->likely_import << POINTER_SIZE_BITS,
			    is_call(transfer) ? HOOK_POINTER_CALL : HOOK_POINTER_JUMP, 0};

	put_push_of_target(rewriter->stubs, transfer);
	put_hook_call(rewriter, hook, 0);
	STUBS_PUT(rewriter->stubs, "\x48\x8d\x64\x24\x08"); /* lea 8(%rsp), %rsp */
	rewriter->stubs->pushed -= STEP_WORDS(1);
}

static bool has_direct_target(const struct node *node)
{
	return target_of(&node->instruction) || node->callee.kind || node->stub;
}

static bool leads_to_copy(const struct disassembly *listing, const struct node *node)
{
	return node->target != NO_NODE &&
	       listing->nodes.items[node->target].placement != PLACED_HOME;
}

static void put_target(struct rewriter *rewriter, const struct node *node)
{
	if (node->callee.kind)
		put_reference(rewriter, (struct reference){0, NO_NODE, node->callee, 0});
	else if (node->stub)
		stubs_put_distance(rewriter->stubs, node->stub);
	else if (leads_to_copy(rewriter->listing, node))
		put_reference(rewriter, (struct reference){.node = node->target});
	else
		stubs_put_file_distance(rewriter->stubs, target_of(&node->instruction), 0);
}

static void put_jump(struct rewriter *rewriter, const struct node *node)
{
	/* The rules at a tail jump may name popped words, which a hook's call overwrites. */
	if (node->before.kind || node->checks_pointer)
		stubs_stand_for_callee(rewriter->stubs);
	if (node->before.kind)
		put_hook_call(rewriter, node->before, 0);
	if (node->checks_pointer)
		put_pointer_check(rewriter, node);
	if (has_direct_target(node)) {
		STUBS_PUT(rewriter->stubs, "\xe9");
		put_target(rewriter, node);
	} else {
		put_copy(rewriter->stubs, &node->instruction);
	}
}

static void put_branch(struct rewriter *rewriter, const struct node *node)
{
	const struct instruction *branch = &node->instruction;
	struct stubs *stubs = rewriter->stubs;
	uint8_t condition = branch->bytes[branch->form.immediate_offset - 1] & CONDITION_MASK;
	const uint8_t opcode[] = {0x0f, OPCODE_LONG_BRANCH | condition};
	bool is_plain = branch->form.flow == FLOW_BRANCH;

	if (is_plain) {
		stubs_put(stubs, opcode, sizeof(opcode));
		if (!node->before.kind) {
			put_target(rewriter, node);
			return;
		}
		STUBS_PUT(stubs, "\x02\0\0\0");
	} else {
		stubs_put(stubs, branch->bytes, branch->form.immediate_offset);
		STUBS_PUT(stubs, "\x02");
	}
	/* That leads past a short jump over the way that is taken. */
	STUBS_PUT(stubs, "\xeb\0");

	uint32_t taken = stubs_here(stubs);

	put_jump(rewriter, node);
	stubs->code.data[taken - 1] = (char)(stubs_here(stubs) - taken);
}

/*
 * The callee must find the original return address. A real call, unlike a push, keeps the
 * processor's predictions of later returns in step.
 */
static void put_moved_call(struct rewriter *rewriter, const struct node *node)
{
	struct stubs *stubs = rewriter->stubs;

	if (node->checks_pointer)
		put_pointer_check(rewriter, node);
	if (!has_direct_target(node)) {
		put_push_of_target(stubs, &node->instruction);
		STUBS_PUT(stubs, "\x8f\x44\x24\xf0"); /* pop -16(%rsp) */
		stubs->pushed = 0;
	}
	STUBS_PUT(stubs, "\xe8\x01\0\0\0"); /* call 1f */
	stubs->pushed = STEP_WORDS(1);
	STUBS_PUT(stubs, "\xcc\x48\x81\x04\x24"); /* int3; 1: addq $distance, (%rsp) */
	stubs_put_file_distance(stubs, node->instruction.end, -(JUMP_SIZE + (int)sizeof(int32_t)));
	if (has_direct_target(node)) {
		STUBS_PUT(stubs, "\xe9");
		put_target(rewriter, node);
	} else {
		STUBS_PUT(stubs, "\xff\x64\x24\xf8"); /* jmp *-8(%rsp) */
	}
	*vector_add(&stubs->edits) =
		(struct planned_edit){.address = node->instruction.end, .flags = EDIT_MOVED_CALL};
}

/* False if the copy does not run on. */
static bool put_call(struct rewriter *rewriter, const struct node *node)
{
	if (node->placement == PLACED_PROXIED) {
		put_pointer_check(rewriter, node);
		put_jump_home(rewriter->stubs, node->instruction.address);
		return false;
	}
	if (node->callee.kind && node->callee.kind < HOOK_PAIRED_ENTRY) {
		put_hook_call(rewriter, node->callee, 0);
		return true;
	}
	put_moved_call(rewriter, node);
	return false;
}

/* The same. */
static bool put_instruction(struct rewriter *rewriter, const struct node *node)
{
	enum flow flow = node->instruction.form.flow;

	if (node->is_removed || flow == FLOW_NOP)
		return true;
	if (node->placement == PLACED_MOVED)
		stubs_mark(rewriter->stubs, node->callee.kind ? STUB_HOOK_CALL : STUB_COPY,
			   node->instruction.address);
	if (is_call(&node->instruction))
		return put_call(rewriter, node);
	if (flow == FLOW_BRANCH || flow == FLOW_SHORT_BRANCH) {
		put_branch(rewriter, node);
	} else if (flow == FLOW_JUMP || flow == FLOW_INDIRECT_JUMP) {
		put_jump(rewriter, node);
	} else if (flow == FLOW_RETURN && node->before.kind) {
		stubs_put_launcher(rewriter->stubs, node->before, 0);
	} else {
		if (node->before.kind)
			put_syscall_hook(rewriter, node->before);
		put_copy(rewriter->stubs, &node->instruction);
	}
	return goes_on(&node->instruction);
}

static void put_node(struct rewriter *rewriter, struct node *node)
{
	struct stubs *stubs = rewriter->stubs;
	const struct node *next = node_after(node);

	stubs_stand_for(stubs, node->instruction.address);
	node->copy = stubs_here(stubs);
	if (node->on_arrival.kind && node->is_shared)
		put_careful_hook_call(rewriter, node->on_arrival);
	else if (node->on_arrival.kind)
		put_hook_call(rewriter, node->on_arrival, 0);
	node->past_hook = stubs_here(stubs);
	if (!put_instruction(rewriter, node) || (next && next->placement != PLACED_HOME))
		return;
	stubs_stand_for(stubs, node->instruction.end);
	put_jump_home(stubs, node->instruction.end);
}

static void edit_at(struct rewriter *rewriter, const struct node *node, uint64_t address,
		    const void *bytes, size_t size, uint32_t stub)
{
	const uint8_t *original =
		node->instruction.bytes + (int64_t)(address - node->instruction.address);

	stubs_edit(rewriter->stubs, address, original, bytes, size, stub);
}

static void write_jump(struct rewriter *rewriter, const struct node *node)
{
	static const uint8_t jump[JUMP_SIZE] = {OPCODE_JUMP};
	uint64_t address = node->instruction.address;
	const uint8_t short_jump[] = {OPCODE_SHORT_JUMP, node->island - address - SHORT_JUMP_SIZE};

	edit_at(rewriter, node, node->island ?: address, jump, sizeof(jump), node->copy);
	if (node->island)
		edit_at(rewriter, node, address, short_jump, sizeof(short_jump), 0);
}

/* The call has pushed its return address into the slot of the call before it. */
static uint32_t add_stub_after_call(struct rewriter *rewriter, const struct node *node)
{
	uint32_t start = stubs_here(rewriter->stubs);

	stubs_stand_for_callee(rewriter->stubs);
	put_hook_call(rewriter, node->on_arrival, GPR_SIZE);
	if (node->is_removed) {
		STUBS_PUT(rewriter->stubs, "\xc3");
	} else {
		STUBS_PUT(rewriter->stubs, "\xe9");
		put_target(rewriter, node);
	}
	return start;
}

static void remove_call(struct rewriter *rewriter, const struct node *node)
{
	static const uint8_t no_op[] = {0x66, 0x0f, 0x1f, 0x44, 0, 0};
	size_t size = MIN(node->instruction.form.size, sizeof(no_op));

	edit_at(rewriter, node, node->instruction.end - size, no_op + sizeof(no_op) - size, size,
		0);
}

static void change_in_place(struct rewriter *rewriter, const struct node *node)
{
	uint32_t stub = node->stub;

	if (node->on_arrival.kind)
		stub = add_stub_after_call(rewriter, node);
	else if (node->callee.kind)
		stub = stubs_add_launcher(rewriter->stubs, node->callee, 0);
	else if (node->is_removed)
		remove_call(rewriter, node);
	else if (leads_to_copy(rewriter->listing, node) && has_long_reach(&node->instruction))
		stub = rewriter->listing->nodes.items[node->target].past_hook;
	if (stub)
		stubs_redirect(rewriter->stubs, &node->instruction, stub);
	if (node->callee.kind || node->is_removed)
		vector_last(&rewriter->stubs->edits)->flags |= EDIT_CALLS_HOOK;
}

/* What is left of a node's wishes when it cannot move may still be had in place. */
static void drop_lost_hooks(struct node *node)
{
	node->on_arrival = node->before = (struct hook){0};
	node->checks_pointer = false;
	if (can_change_in_place(node))
		return;
	node->callee = (struct hook){0};
	node->stub = 0;
}

void rewrite_function(struct stubs *stubs, struct disassembly *listing)
{
	struct rewriter rewriter = {.stubs = stubs, .listing = listing};

	vector_for_each(node, &listing->nodes) {
		if (node->is_lost)
			drop_lost_hooks(node);
		if (node->placement != PLACED_HOME)
			put_node(&rewriter, node);
	}
	vector_for_each(node, &listing->nodes) {
		if (node->has_jump)
			write_jump(&rewriter, node);
		else if (node->placement == PLACED_HOME)
			change_in_place(&rewriter, node);
	}
	vector_for_each(reference, &rewriter.references) {
		uint32_t target = reference->node == NO_NODE
					  ? stubs_add_launcher(stubs, reference->hook,
							       reference->slot_distance)
					  : listing->nodes.items[reference->node].past_hook;

		stubs_set_distance(stubs, reference->end, target);
	}
	vector_deinit(&rewriter.references);
}
