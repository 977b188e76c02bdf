#include "arch/x86_64/patch/frame_use.h"

#include "arch/x86_64/registers.h"
#include "utils/base/vector.h"

/* Of the instructions in its cold parts and in the functions that it jumps to. */
#define MOST_FOREIGN_STEPS 1000
/* So far from the return address that no sum of offsets leads back there. */
#define UNKNOWN (INT64_MAX / 2)

/* A place in the code, and where the two registers point there, from the return address. */
struct path {
	uint64_t address;
	int64_t stack;
	int64_t frame;
};

typedef VECTOR(struct path) path_vector;

struct search {
	struct code_map *map;
	uint64_t start;
	uint64_t end;
	struct frame_use use;
	path_vector sure;
	/* A call may never return, and what follows it may then be reached with another stack. */
	path_vector after_calls;
	struct path at_switch; /* the deepest indirect jump */
	struct path at_call;   /* the first call */
	VECTOR(uint64_t) seen;
	size_t foreign_steps;
};

static bool is_known(int64_t offset)
{
	return offset < UNKNOWN / 2;
}

static int64_t operand_offset(const struct instruction *instruction, const struct path *path)
{
	if (instruction->form.base == BASE_STACK)
		return path->stack + instruction->displacement;
	return instruction->form.base == BASE_FRAME ? path->frame + instruction->displacement
						    : UNKNOWN;
}

static void note_operand(struct frame_use *use, const struct instruction *instruction,
			 const struct path *path)
{
	const struct form *form = &instruction->form;
	bool pops = form->effect == EFFECT_POP || form->effect == EFFECT_POP_FRAME;
	bool is_content =
		form->use == USE_CONTENT || (form->use == USE_FENCE && instruction->immediate);
	int64_t offset = pops ? path->stack : operand_offset(instruction, path);

	use->uses_return_slot |= is_content && offset >= 0 && offset < GPR_SIZE;
	use->drops_stack |= form->effect == EFFECT_LOSE_STACK && !path->stack;
	use->uses_red_zone |= form->base == BASE_STACK && instruction->displacement < 0;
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

/* False if it was seen before, or is too far afield. */
static bool visit(struct search *search, uint64_t address)
{
	bool is_own = address >= search->start && address < search->end;

	if (!code_map_holds(search->map, address) || ways_to(search->map, address) & WAY_SEEN ||
	    (!is_own && search->foreign_steps++ >= MOST_FOREIGN_STEPS))
		return false;
	add_way(search->map, address, WAY_SEEN);
	vector_push(&search->seen, address);
	return true;
}

static void note_flow(struct search *search, const struct instruction *instruction,
		      struct path path)
{
	enum flow flow = instruction->form.flow;

	if (flow == FLOW_RETURN || flow == FLOW_INDIRECT_JUMP)
		search->use.returns |= !path.stack;
	if (flow == FLOW_INDIRECT_JUMP && (!is_known(path.stack) || !search->at_switch.address ||
					   path.stack < search->at_switch.stack))
		search->at_switch = path;
	if (is_call(instruction)) {
		if (!search->at_call.address)
			search->at_call = path;
		if (!(ways_to(search->map, path.address) & WAY_SYMBOL))
			vector_push(&search->after_calls, path);
	} else if (target_of(instruction)) {
		path.address = target_of(instruction);
		vector_push(&search->sure, path);
	}
}

static void follow(struct search *search, struct path path)
{
	struct instruction instruction;

	while (visit(search, path.address) &&
	       code_map_read(search->map, path.address, &instruction)) {
		note_operand(&search->use, &instruction, &path);
		apply_effect(&instruction, &path);
		path.address = instruction.end;
		note_flow(search, &instruction, path);
		if (!goes_on(&instruction) || is_call(&instruction) ||
		    (path.stack && ways_to(search->map, path.address) & WAY_SYMBOL))
			return;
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

/* The cases of a switch and the landing pads, which no instruction names. */
static void follow_the_rest(struct search *search)
{
	for (uint64_t address = search->start; address < search->end; address++) {
		uint8_t ways = ways_to(search->map, address);

		if (ways & WAY_SEEN || !(ways & (WAY_INNER | WAY_LANDING | WAY_POINTER)))
			continue;

		struct path path = ways & WAY_LANDING ? search->at_call : search->at_switch;

		path.address = address;
		follow_all(search, path);
	}
}

struct frame_use frame_use_of(struct code_map *map, uint64_t start, uint64_t end)
{
	struct search search = {
		.map = map,
		.start = start,
		.end = end,
		.at_switch = {0, UNKNOWN, UNKNOWN},
		.at_call = {0, UNKNOWN, UNKNOWN},
	};

	follow_all(&search, (struct path){start, 0, UNKNOWN});
	follow_the_rest(&search);
	vector_for_each(address, &search.seen)
		map->ways[*address - map->code.address] &= ~WAY_SEEN;
	vector_deinit(&search.seen);
	vector_deinit(&search.sure);
	vector_deinit(&search.after_calls);
	return search.use;
}
