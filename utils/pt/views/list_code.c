/* The lines of the instruction listing and of the branch listing. */
#include "utils/pt/views/lister.h"

static struct code_place locate(const struct lister *lister, const struct step *step,
				uint64_t address)
{
	const struct recording *recording = &lister->decoder.recording;

	return block_store_locate(lister->decoder.flow.walk.blocks,
				  recording->threads.items[step->thread].space, address,
				  recording_code_time(recording, step->time));
}

/* The columns from the module to the symbol. */
static void put_place(const struct lister *lister, const struct step *step, uint64_t address,
		      struct text *out)
{
	AUTO_TEXT struct text words = {0};
	struct code_place place = locate(lister, step, address);

	code_place_put_module(&place, &words);
	lister_put_words(lister, LISTING_MODULE, text_string(&words), out);
	lister_put_address(lister, address, out);
	words.length = 0;
	code_place_put(&place, lister->request->demangle, &words);
	lister_put_words(lister, LISTING_SYMBOL, text_string(&words), out);
}

static void put_instruction(const struct lister *lister, const struct step *step,
			    const struct instruction *instruction, const uint8_t *bytes,
			    struct text *out)
{
	AUTO_TEXT struct text digits = {0};

	put_place(lister, step, instruction->address, out);
	text_bytes(&digits, bytes, instruction->size);
	lister_put_words(lister, LISTING_BYTES, text_string(&digits), out);
	text_puts(out, "  ");
	disassemble(lister->disassembler, instruction->address, bytes, instruction->size, out);
	if (instruction->is_direct)
		code_place_put_target(locate(lister, step, instruction->target),
				      lister->request->demangle, out);
	text_putc(out, '\n');
}

static char *describe_instructions(const struct lister *lister, const struct step *step)
{
	const struct block *block = step->block;
	struct text lines = {0};
	size_t offset = 0;

	for (size_t i = 0; i < block->count; offset += block->data[i++]) {
		struct instruction plain = {.address = block->address + offset,
					    .size = block->data[i]};

		put_instruction(lister, step, i + 1 < block->count ? &plain : &block->last,
				block_bytes(block) + offset, &lines);
	}
	return text_take(&lines);
}

static char **text_of(struct lister *lister, const struct block *block)
{
	vector_extend_to(&lister->texts, (size_t)block->number + 1);
	return &lister->texts.items[block->number];
}

void list_instructions(struct lister *lister, const struct step *step)
{
	if (step->kind != STEP_RUN)
		return;
	if (lister->skip >= step->count) {
		lister->skip -= step->count;
		return;
	}

	char **text = text_of(lister, step->block);
	const char *line = *text = *text ?: describe_instructions(lister, step);

	for (size_t i = 0; i < step->count; i++) {
		size_t length = strchr(line, '\n') + 1 - line;

		if (lister_begin_line(lister, step->thread, step->time))
			text_append(&lister->output->text, line, length);
		line += length;
	}
}

/* 0 stands for code that is not traced. */
static void put_end(const struct lister *lister, const struct step *step, uint64_t address,
		    struct text *out)
{
	if (address) {
		put_place(lister, step, address, out);
		return;
	}
	lister_put_words(lister, LISTING_MODULE, "", out);
	lister_put_address(lister, 0, out);
	lister_put_words(lister, LISTING_SYMBOL, "[untraced]", out);
}

static void put_branch(struct lister *lister, const struct step *step, uint64_t from, uint64_t to,
		       const char *kind)
{
	struct text *out = &lister->output->text;

	if (!lister_begin_line(lister, step->thread, step->time))
		return;
	put_end(lister, step, from, out);
	text_puts(out, "  =>");
	put_end(lister, step, to, out);
	text_printf(out, "  %s\n", kind);
}

static void list_taken(struct lister *lister, const struct step *step)
{
	static const char *const kinds[] = {
		[BRANCH_CONDITIONAL] = "conditional",
		[BRANCH_JUMP] = "jump",
		[BRANCH_CALL] = "call",
		[BRANCH_RETURN] = "return",
		[BRANCH_FAR_CALL] = "syscall",
		[BRANCH_FAR_RETURN] = "far-return",
		[BRANCH_FAR_JUMP] = "far-jump",
	};
	const struct instruction *branch = step_branch(step);

	if (branch &&
	    (branch->kind != BRANCH_CONDITIONAL || step->value != instruction_end(branch)))
		put_branch(lister, step, branch->address, step->value, kinds[branch->kind]);
}

/* Of the code that libmcount has written, only what stands for an instruction has an address. */
static uint64_t own_address(const struct lister *lister, const struct step *step, uint64_t address)
{
	const struct recording *recording = &lister->decoder.recording;
	uint32_t space = recording->threads.items[step->thread].space;

	if (!recording->spaces.items[space].patchings.count)
		return address;

	const struct block *block =
		block_store_find(lister->decoder.flow.walk.blocks, space_holding(space, address),
				 address, recording_code_time(recording, step->time));

	if (!block || block->role != BLOCK_PATCH)
		return address;
	return block->original ? block->original->address : 0;
}

static void put_event(struct lister *lister, const struct step *step, uint64_t from, uint64_t to,
		      const char *kind)
{
	put_branch(lister, step, own_address(lister, step, from), own_address(lister, step, to),
		   kind);
}

void list_branches(struct lister *lister, const struct step *step)
{
	if (step->thread == NO_ID)
		return;
	if (step->kind == STEP_RUN)
		list_taken(lister, step);
	else if (step->kind == STEP_START)
		put_event(lister, step, 0, step->value, "resume");
	else if (step->kind == STEP_PAUSE && step->detail == PAUSE_INTERRUPT)
		put_event(lister, step, step->value, 0, "interrupt");
	else if (step->kind == STEP_INTERRUPT)
		put_event(lister, step, step->other, step->value, "interrupt");
	else if (step->kind == STEP_ABORT)
		put_event(lister, step, step->other, step->value, "abort");
}
