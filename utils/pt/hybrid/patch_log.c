#include "utils/pt/hybrid/patch_log.h"

#include <errno.h>

#include "arch/x86_64/opcodes.h"
#include "arch/x86_64/ticks.h"
#include "utils/base/map.h"
#include "utils/base/monotonic.h"
#include "utils/pt/patching.h"
#include "utils/pt/perf/writer.h"

_Static_assert(LONGEST_EDIT <= PATCH_PIECE_BYTES, "a piece holds any edit");

typedef VECTOR(struct patch_piece) piece_vector;

struct known_plan {
	uint32_t offset;
	uint32_t whole_layout; /* the number of the one with all edits plus one, or 0 */
	uint32_t mark_count;
	uint32_t distance_count;
	uint32_t code_size;
	VECTOR(struct planned_edit) edits;
	struct text rest; /* what follows the edits in a layout */
};

struct patch_log {
	const char *packets;
	bool in_ticks;
	int write_failure;
	uint32_t layout_count;
	VECTOR(struct known_plan) plans;
	struct map left_out; /* by tid and address: of the plans that are being applied */
};

struct patch_log *patch_log_create(const char *packets, bool in_ticks)
{
	struct patch_log *log = xcalloc(1, sizeof(*log));

	log->packets = packets;
	log->in_ticks = in_ticks;
	return log;
}

int patch_log_destroy(struct patch_log *log)
{
	int failure = log->write_failure;

	vector_for_each(plan, &log->plans) {
		vector_deinit(&plan->edits);
		text_deinit(&plan->rest);
	}
	vector_deinit(&log->plans);
	map_deinit(&log->left_out);
	free(log);
	return failure;
}

static enum patch_role role_of_launch(enum hook_kind hook)
{
	if (hook == HOOK_POINTER_CALL || hook == HOOK_POINTER_JUMP)
		return PATCH_POINTER_LAUNCH;
	if (hook == HOOK_PAIRED_ENTRY)
		return PATCH_PAIRED_ENTRY;
	return hook == HOOK_PAIRED_EXIT ? PATCH_PAIRED_EXIT : PATCH_LAUNCH;
}

static struct patch_piece piece_of_mark(const struct stub_mark *mark)
{
	static const uint8_t roles[] = {
		[STUB_COPY] = PATCH_COPY,
		[STUB_HOOK_CALL] = PATCH_HOOK_CALL,
		[STUB_IMPORT] = PATCH_IMPORT,
	};

	if (mark->kind == STUB_LAUNCH)
		return (struct patch_piece){mark->offset, .role = role_of_launch(mark->value)};
	return (struct patch_piece){mark->offset, mark->value, .role = roles[mark->kind]};
}

static void see_plan(void *context, uint32_t offset, const struct patch_plan *plan,
		     const struct stubs *stubs)
{
	struct patch_log *log = context;
	struct known_plan known = {
		.offset = offset,
		.mark_count = stubs->marks.count,
		.code_size = stubs->code.length,
	};

	for (uint32_t i = 0; i < plan->edit_count; i++)
		vector_push(&known.edits, plan->edits[i]);
	vector_for_each(mark, &stubs->marks) {
		struct patch_piece piece = piece_of_mark(mark);

		text_append(&known.rest, &piece, sizeof(piece));
	}
	/* The other fixups are in operands, which do not change the way. */
	vector_for_each(fixup, &stubs->fixups) {
		if (fixup->kind != FIXUP_DISTANCE)
			continue;
		put_fixed(&known.rest, fixup->offset, sizeof(uint32_t));
		known.distance_count++;
	}
	text_append(&known.rest, stubs->code.data, stubs->code.length);
	vector_push(&log->plans, known);
}

/* Only the jumps that are added start with their opcode: see stubs_redirect. */
static void add_edit(piece_vector *pieces, const struct planned_edit *edit)
{
	struct patch_piece piece = {edit->address, edit->stub, PATCH_COPY, .size = edit->size};

	if (edit->flags & EDIT_CALLS_HOOK)
		piece.role = PATCH_HOOK_CALL;
	else if (edit->bytes[0] == OPCODE_JUMP || edit->bytes[0] == OPCODE_SHORT_JUMP)
		piece.role = PATCH_DOOR;
	/* The island that it leads to comes just before, and lies in the place of something else.
	 */
	if (edit->bytes[0] == OPCODE_SHORT_JUMP && pieces->count)
		vector_last(pieces)->role = PATCH_GLUE;
	memcpy(piece.bytes, edit->bytes, sizeof(edit->bytes));
	if (edit->size)
		vector_push(pieces, piece);
}

/* False if some are left out. */
static bool list_edits(struct patch_log *log, const struct known_plan *plan, int tid,
		       piece_vector *pieces)
{
	bool is_whole = true;
	bool is_made = true;

	vector_for_each(edit, &plan->edits) {
		uint64_t key = map_pair_key(tid, edit->address);

		if (edit->flags & EDIT_STARTS_GROUP) {
			is_made = !map_find(&log->left_out, key);
			map_remove(&log->left_out, key);
		}
		if (is_made)
			add_edit(pieces, edit);
		is_whole &= is_made;
	}
	return is_whole;
}

static int compare_pieces(const void *left, const void *right)
{
	return COMPARE(((const struct patch_piece *)left)->place,
		       ((const struct patch_piece *)right)->place);
}

/* Returns its number. */
static uint32_t put_layout(struct patch_log *log, const struct known_plan *plan,
			   piece_vector *edits, struct text *out)
{
	struct patch_layout head = {edits->count, plan->mark_count, plan->distance_count,
				    plan->code_size};
	AUTO_TEXT struct text layout = {0};

	vector_sort(edits, compare_pieces);
	text_append(&layout, &head, sizeof(head));
	text_append(&layout, edits->items, edits->count * vector_item_size(edits));
	text_append(&layout, plan->rest.data, plan->rest.length);
	perf_put_layout(out, log->layout_count, &layout);
	return log->layout_count++;
}

static uint32_t layout_of_plan(struct patch_log *log, struct known_plan *plan, int tid,
			       struct text *out)
{
	piece_vector edits = {0};
	bool is_whole = list_edits(log, plan, tid, &edits);
	uint32_t layout = is_whole && plan->whole_layout ? plan->whole_layout - 1
							 : put_layout(log, plan, &edits, out);

	if (is_whole)
		plan->whole_layout = layout + 1;
	vector_deinit(&edits);
	return layout;
}

static uint32_t layout_of_jump(struct patch_log *log, struct patch_news news, struct text *out)
{
	struct patch_piece jump = {
		.role = PATCH_DOOR_LAUNCH, .size = JUMP_SIZE, .bytes = {OPCODE_JUMP}};
	uint32_t distance = news.target - (news.address + JUMP_SIZE);

	memcpy(jump.bytes + 1, &distance, sizeof(distance));
	return put_layout(log, &(struct known_plan){0}, &(piece_vector){&jump, 1, 1}, out);
}

static struct known_plan *find_plan(const struct patch_log *log, uint32_t offset)
{
	vector_for_each(plan, &log->plans)
		if (plan->offset == offset)
			return plan;
	return NULL;
}

static void hear(void *context, int tid, struct patch_news news)
{
	struct patch_log *log = context;
	struct known_plan *plan = find_plan(log, news.plan);
	AUTO_TEXT struct text records = {0};
	struct patching_record record = {
		.time = log->in_ticks ? cpu_ticks() : monotonic_ns(),
		.bias = news.address,
		.stubs = news.target,
		.tid = tid,
		.layout = NO_LAYOUT,
		.flags = log->in_ticks ? PATCHING_IN_TICKS : 0,
	};

	if (news.kind == NEWS_LEFT_OUT)
		map_set(&log->left_out, map_pair_key(tid, news.address), true);
	if (news.kind == NEWS_APPLIED && plan)
		record.layout = layout_of_plan(log, plan, tid, &records);
	else if (news.kind == NEWS_HOOKED)
		record.layout = layout_of_jump(log, news, &records);
	else if (news.kind != NEWS_REMOVED)
		return;
	perf_put_record(&records, TOOL_RECORD_PATCHING, &record, sizeof(record));
	if (!perf_append(log->packets, &records))
		log->write_failure = errno;
}

struct patch_witness patch_log_witness(struct patch_log *log)
{
	return (struct patch_witness){log, see_plan, hear};
}
