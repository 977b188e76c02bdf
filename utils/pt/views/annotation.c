#include "utils/pt/views/annotation.h"

#include <inttypes.h>

#include "utils/analysis/colors.h"
#include "utils/analysis/functions.h"
#include "utils/base/strings.h"
#include "utils/base/units.h"
#include "utils/pt/views/disassembler.h"
#include "utils/pt/views/source_text.h"
#include "utils/pt/views/tally.h"

#define COUNT_WIDTH 11
#define SOURCE_INDENT (3 * COUNT_WIDTH + 2)

struct annotator {
	const struct pt_request *request;
	struct output *output;
	struct disassembler *disassembler;
	struct classifier *classifier;
	struct source_texts texts;

	/* For the function that is being printed. */
	struct code_image *image;
	line_vector lines;
	size_t next_line;
	struct source_location shown;
};

/* The trace has the lines of a file with DWARF of its own. A debug file is asked now. */
static void find_lines(struct annotator *annotator, const struct code_part *part)
{
	struct code_image *image = annotator->image;

	annotator->lines.count = 0;
	annotator->next_line = 0;
	vector_for_each(line, &image->lines)
		if (line->address - part->address < part->size)
			vector_push(&annotator->lines, *line);
	if (!annotator->lines.count && image_reopen(image))
		elf_module_lines(image->module, part->address, part->size, &annotator->lines);
}

static void put_source(struct annotator *annotator, uint64_t address)
{
	struct source_location now = annotator->shown;
	struct output *output = annotator->output;

	while (annotator->next_line < annotator->lines.count &&
	       annotator->lines.items[annotator->next_line].address <= address)
		now = annotator->lines.items[annotator->next_line++].source;
	if (!now.line ||
	    (now.line == annotator->shown.line && !strcmp(now.file, annotator->shown.file)))
		return;
	annotator->shown = now;
	text_repeat(&output->text, ' ', SOURCE_INDENT);
	text_puts(&output->text, output->color ? COLOR_BLUE : "");
	source_texts_put(&annotator->texts, now, &output->text);
	text_puts(&output->text, output->color ? COLOR_RESET "\n" : "\n");
}

static void put_instruction(struct annotator *annotator, const struct instruction_tally *tally)
{
	struct text *out = &annotator->output->text;
	struct instruction instruction;

	classify(annotator->classifier, tally->address, tally->bytes, tally->size, &instruction);
	put_source(annotator, tally->address);
	text_decimal(out, tally->runs, COUNT_WIDTH);
	if (instruction.kind == BRANCH_CONDITIONAL)
		text_printf(out, " %*" PRIu64 " %*" PRIu64, COUNT_WIDTH - 1, tally->taken,
			    COUNT_WIDTH - 1, tally->runs - tally->taken);
	else
		text_repeat(out, ' ', 2 * COUNT_WIDTH);
	text_printf(out, "  %8" PRIx64 "  ", tally->address);
	disassemble(annotator->disassembler, tally->address, tally->bytes, tally->size, out);
	if (instruction.is_direct)
		code_place_put_target(image_place(annotator->image, instruction.target),
				      annotator->request->demangle, out);
	text_putc(out, '\n');
	output_pump(annotator->output);
}

/* Prints code that did not run, up to `end` or to bytes that are no instruction before it. */
static void put_idle(struct annotator *annotator, uint64_t address, uint64_t end)
{
	uint8_t bytes[INSTRUCTION_MAX_SIZE];
	struct instruction idle;

	for (; address < end; address += idle.size) {
		size_t size = image_read(annotator->image, address,
					 MIN(sizeof(bytes), end - address), bytes);

		if (!classify(annotator->classifier, address, bytes, size, &idle))
			return;
		put_instruction(annotator, &(struct instruction_tally){.address = address,
								       .bytes = bytes,
								       .size = idle.size});
	}
}

static void put_part(struct annotator *annotator, const struct function_tally *function,
		     const struct code_part *part)
{
	uint64_t address = part->address;

	find_lines(annotator, part);
	annotator->shown = (struct source_location){0};
	vector_for_each(tally, &function->instructions) {
		if (tally->address - part->address >= part->size)
			continue;
		put_idle(annotator, address, tally->address);
		put_instruction(annotator, tally);
		address = tally->address + tally->size;
	}
	put_idle(annotator, address, part->address + part->size);
}

static void put_heading(struct annotator *annotator, const struct function_tally *function)
{
	AUTO_FREE char *name = playback_name(annotator->request, function->function->symbol);
	AUTO_FREE char *module = playback_name(annotator->request, annotator->image->name);
	struct text *out = &annotator->output->text;
	uint64_t instructions = 0;

	vector_for_each(tally, &function->instructions)
		instructions += tally->runs;
	text_printf(out, "# %s in %s: %" PRIu64 " call%s, %" PRIu64 " instruction%s\n", name,
		    module, function->calls, plural(function->calls), instructions,
		    plural(instructions));
	text_printf(out, "#%*s%*s%*s  %8s  INSTRUCTION\n", COUNT_WIDTH - 1, "COUNT", COUNT_WIDTH,
		    "TAKEN", COUNT_WIDTH, "NOT TAKEN", "ADDRESS");
}

static void put_function(struct annotator *annotator, const struct function_tally *tally)
{
	const struct code_function *function = tally->function;

	annotator->image = function->image;
	put_heading(annotator, tally);
	if (!function->size) {
		annotator->lines.count = 0;
		vector_for_each(instruction, &tally->instructions)
			put_instruction(annotator, instruction);
		return;
	}
	put_part(annotator, tally, image_part_from(function->image, function->address));
	vector_for_each(part, &function->image->parts) {
		if (!part->size || part->owner != function->address || part->address == part->owner)
			continue;
		text_puts(&annotator->output->text, "# its cold part\n");
		put_part(annotator, tally, part);
	}
}

static struct error *annotate(struct annotator *annotator, struct pt_decoder *decoder,
			      const char *typed)
{
	const struct trace *trace = annotator->request->reader->trace;
	tally_vector tallies = {0};
	uint32_t name_id;

	TRY(playback_open(decoder, annotator->request));
	TRY(disassembler_create(annotator->request->user, &annotator->disassembler));
	TRY(function_find(trace, typed, &name_id));

	const char *name = trace_function_named(trace, name_id)->name;
	struct error *error = tallies_init(&tallies, decoder, annotator->request, name);

	if (!error && !tallies.count)
		error = function_not_called(typed);
	for (size_t i = 0; !error && i < tallies.count; i++) {
		text_puts(&annotator->output->text, i ? "\n" : "");
		put_function(annotator, &tallies.items[i]);
	}
	tallies_deinit(&tallies);
	return error;
}

struct error *annotation_print(const struct pt_request *request, const char *name,
			       struct output *output)
{
	AUTO_DECODER struct pt_decoder decoder = {0};
	struct annotator annotator = {
		.request = request, .output = output, .classifier = classifier_create()};
	struct error *error = annotate(&annotator, &decoder, name);

	source_texts_deinit(&annotator.texts);
	vector_deinit(&annotator.lines);
	classifier_destroy(annotator.classifier);
	disassembler_destroy(annotator.disassembler);
	return error;
}
