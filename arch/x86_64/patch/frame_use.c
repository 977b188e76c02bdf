#include "arch/x86_64/patch/frame_use.h"

#include "arch/x86_64/registers.h"

/* So far from the return address that no sum of offsets leads back there. */
#define UNKNOWN (INT64_MAX / 2)
#define UNSEEN INT32_MIN

/* A place in the code, and where the two registers point there, from the return address. */
struct path {
	struct node *node;
	int64_t stack;
	int64_t frame;
};

typedef VECTOR(struct path) path_vector;

struct search {
	struct disassembly *listing;
	path_vector sure;
	/* A call may never return, and what follows it may then be reached with another stack. */
	path_vector after_calls;
	struct path at_switch; /* the deepest indirect jump */
	struct path at_call;   /* the first call with a frame */
};

static int32_t depth_of(int64_t offset)
{
	return offset > UNSEEN && offset < UNKNOWN_DEPTH ? (int32_t)offset : UNKNOWN_DEPTH;
}

static int64_t operand_offset(const struct instruction *instruction, const struct path *path)
{
	if (instruction->form.base == BASE_STACK)
		return path->stack + instruction->displacement;
	return instruction->form.base == BASE_FRAME ? path->frame + instruction->displacement
						    : UNKNOWN;
}

static void apply_effect(const struct instruction *instruction, struct path *path)
{
	switch (instruction->form.effect) {
	case EFFECT_PUSH:
		path->stack -= GPR_SIZE;
		break;
	case EFFECT_LEAVE:
		path->stack = path->frame + GPR_SIZE;
		path->frame = UNKNOWN;
		break;
	case EFFECT_POP_FRAME:
		path->frame = UNKNOWN;
		path->stack += GPR_SIZE;
		break;
	case EFFECT_POP:
		path->stack += GPR_SIZE;
		break;
	case EFFECT_ADD:
		path->stack += instruction->immediate;
		break;
	case EFFECT_SUBTRACT:
		path->stack -= instruction->immediate;
		break;
	case EFFECT_LOAD_STACK:
		path->stack = operand_offset(instruction, path);
		break;
	case EFFECT_LOAD_FRAME:
		path->frame = operand_offset(instruction, path);
		break;
	case EFFECT_STACK_TO_FRAME:
		path->frame = path->stack;
		break;
	case EFFECT_FRAME_TO_STACK:
		path->stack = path->frame;
		break;
	case EFFECT_ALIGN_STACK:
	case EFFECT_LOSE_STACK:
		path->stack = UNKNOWN;
		break;
	case EFFECT_LOSE_FRAME:
		path->frame = UNKNOWN;
		break;
	default:
		break;
	}
}

static void follow(struct search *search, struct path path)
{
	for (struct node *node; (node = path.node) && node->stack == UNSEEN;) {
		const struct instruction *instruction = &node->instruction;

		node->stack = depth_of(path.stack);
		node->frame = depth_of(path.frame);
		if (instruction->form.flow == FLOW_INDIRECT_JUMP &&
		    (node->stack == UNKNOWN_DEPTH || !search->at_switch.node ||
		     path.stack < search->at_switch.stack))
			search->at_switch = path;
		if (is_call(instruction) && path.stack && !search->at_call.node)
			search->at_call = path;
		apply_effect(instruction, &path);
		if (node->target != NO_NODE) {
			path.node = &search->listing->nodes.items[node->target];
			vector_push(&search->sure, path);
		}
		path.node = goes_on(instruction) ? node_after(node) : NULL;
		if (is_call(instruction)) {
			vector_push(&search->after_calls, path);
			return;
		}
	}
}

static void follow_all(struct search *search, struct path first)
{
	follow(search, first);
	while (search->sure.count || search->after_calls.count) {
		path_vector *paths = search->sure.count ? &search->sure : &search->after_calls;

		follow(search, paths->items[--paths->count]);
	}
}

void find_depths(struct disassembly *listing)
{
	struct search search = {
		.listing = listing,
		.at_switch = {NULL, UNKNOWN, UNKNOWN},
		.at_call = {NULL, UNKNOWN, UNKNOWN},
	};

	if (listing->has_depths)
		return;
	listing->has_depths = true;
	vector_for_each(node, &listing->nodes)
		node->stack = UNSEEN;
	follow_all(&search, (struct path){&listing->nodes.items[listing->first], 0, UNKNOWN});
	/* The cases of a switch and the landing pads, which no instruction names. */
	vector_for_each(node, &listing->nodes) {
		struct path path = node->is_landing_pad ? search.at_call : search.at_switch;

		path.node = node;
		if (node->is_shared)
			follow_all(&search, path);
	}
	/* An unwinder goes by the rules of the instruction before the padding. */
	vector_for_each(node, &listing->nodes) {
		if (node->stack != UNSEEN)
			continue;

		bool follows = node->is_padding && node != listing->nodes.items;

		node->stack = follows ? node[-1].stack : UNKNOWN_DEPTH;
		node->frame = follows ? node[-1].frame : UNKNOWN_DEPTH;
	}
	vector_deinit(&search.sure);
	vector_deinit(&search.after_calls);
}

struct frame_use frame_use_of(struct disassembly *listing)
{
	struct frame_use use = {0};

	find_depths(listing);
	vector_for_each(node, &listing->nodes) {
		const struct form *form = &node->instruction.form;

		use.uses_red_zone |= form->base == BASE_STACK && node->instruction.displacement < 0;
		use.drops_stack |= form->effect == EFFECT_LOSE_STACK && !node->stack;
		use.returns |= form->flow >= FLOW_JUMP && form->flow <= FLOW_RETURN &&
			       node->target == NO_NODE && !node->stack;
	}
	return use;
}

static bool follows_epilogue(const struct node *jump)
{
	for (const struct node *node = node_before(jump);
	     node && node->instruction.form.flow <= FLOW_NOP; node = node_before(node)) {
		if (node->stack < 0 || node->instruction.form.effect == EFFECT_LEAVE)
			return true;
	}
	return false;
}

static bool follows_change_of_stack(const struct node *jump)
{
	const struct node *node = node_before(jump);

	while (node && node->instruction.form.flow <= FLOW_NOP &&
	       node->instruction.form.effect != EFFECT_LOSE_STACK)
		node = node_before(node);
	return node && node->instruction.form.effect == EFFECT_LOSE_STACK;
}

enum jump_role role_of_jump(struct disassembly *listing, const struct node *jump, bool has_cases)
{
	const struct node *previous = node_before(jump);

	find_depths(listing);
	if (jump->stack && follows_change_of_stack(jump))
		return JUMP_AWAY;
	if (jump->stack || (previous && is_table_jump(&previous->instruction, &jump->instruction)))
		return JUMP_WITHIN;
	return !has_cases || reference_of(&jump->instruction) || follows_epilogue(jump)
		       ? JUMP_TAIL_CALL
		       : JUMP_EITHER;
}
