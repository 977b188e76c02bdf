#include <inttypes.h>

#include "utils/analysis/event_words.h"
#include "utils/base/units.h"
#include "utils/pt/views/lister.h"

#define PLACE_FIELDS (FIELD_BIT(LISTING_TIME) | FIELD_BIT(LISTING_TID) | FIELD_BIT(LISTING_ADDRESS))

static const struct field columns[LISTING_FIELDS] = {
	[LISTING_TIME] = {"time", "TIMESTAMP", 18, FIELD_TIMESTAMP, 0, NULL},
	[LISTING_ELAPSED] = {"elapsed", "ELAPSED", DURATION_WIDTH, FIELD_DURATION, 0, NULL},
	[LISTING_TID] = {"tid", "TID", 8, FIELD_TID, 0, NULL},
	[LISTING_CPU] = {"cpu", "CPU", 3, FIELD_NUMBER, 0, NULL},
	[LISTING_MODULE] = {"module", "MODULE", 20, FIELD_TEXT, 0, NULL},
	[LISTING_ADDRESS] = {"addr", "ADDRESS", 12, FIELD_ADDRESS, 0, "ip"},
	[LISTING_SYMBOL] = {"symbol", "SYMBOL", LISTING_SYMBOL_WIDTH, FIELD_TEXT, 0, "sym"},
	[LISTING_BYTES] = {"bytes", "BYTES", LISTING_BYTES_WIDTH, FIELD_TEXT, 0, NULL},
};

static const struct field_set field_set = {columns, LISTING_FIELDS, ""};

static const struct listing {
	void (*list)(struct lister *lister, const struct step *step);
	const char *title;
	uint32_t defaults;
	uint32_t meaningless;
} listings[] = {
	[LISTING_INSTRUCTIONS] = {list_instructions, "INSTRUCTION",
				  PLACE_FIELDS | FIELD_BIT(LISTING_SYMBOL), 0},
	[LISTING_BRANCHES] = {list_branches, "=> TARGET, KIND",
			      PLACE_FIELDS | FIELD_BIT(LISTING_SYMBOL), FIELD_BIT(LISTING_BYTES)},
	[LISTING_PACKETS] = {list_packets, "PACKET", PLACE_FIELDS | FIELD_BIT(LISTING_BYTES),
			     FIELD_BIT(LISTING_MODULE) | FIELD_BIT(LISTING_SYMBOL)},
};

struct listing_run {
	struct lister lister;
	const struct listing *listing;
};

static void put_value(const struct lister *lister, enum listing_field field, uint64_t value,
		      struct text *out)
{
	if (!lister_shows(lister, field))
		return;
	text_puts(out, "  ");
	text_field(out, &lister->fields[field], value, false);
}

void lister_put_address(const struct lister *lister, uint64_t address, struct text *out)
{
	put_value(lister, LISTING_ADDRESS, address, out);
}

void lister_put_words(const struct lister *lister, enum listing_field field, const char *words,
		      struct text *out)
{
	if (lister_shows(lister, field))
		text_printf(out, "  %-*s", (int)lister->fields[field].width, words);
}

static void put_leading_columns(struct lister *lister, uint32_t thread, uint64_t time)
{
	const struct recorded_thread *threads = lister->decoder.recording.threads.items;
	uint64_t start_time = lister->request->reader->trace->start_time;
	int32_t cpu = lister->buffer ? lister->buffer->cpu : -1;
	struct text *out = &lister->output->text;

	put_value(lister, LISTING_TIME, time, out);
	put_value(lister, LISTING_ELAPSED, time - MIN(start_time, time), out);
	put_value(lister, LISTING_TID, thread == NO_ID ? NO_VALUE : (uint32_t)threads[thread].tid,
		  out);
	put_value(lister, LISTING_CPU, cpu < 0 ? NO_VALUE : (uint64_t)cpu, out);
}

bool lister_begin_line(struct lister *lister, uint32_t thread, uint64_t time)
{
	if (lister->skip) {
		lister->skip--;
		return false;
	}
	put_leading_columns(lister, thread, time);
	return true;
}

static bool take_step(void *context, const struct sighting *seen)
{
	struct listing_run *run = context;

	run->lister.buffer = seen->buffer;
	run->listing->list(&run->lister, seen->step);
	return output_pump(run->lister.output);
}

static void take_event(void *context, const struct event *event,
		       const struct code_function *function)
{
	struct listing_run *run = context;
	struct text *out = &run->lister.output->text;

	if (function || run->lister.skip)
		return;
	put_leading_columns(&run->lister, event->thread, event->time);
	text_puts(out, "  /* ");
	describe_other_event(out, event);
	text_puts(out, " */\n");
}

static void put_titles(struct listing_run *run)
{
	const struct lister *lister = &run->lister;
	struct text *out = &lister->output->text;
	size_t start = out->length;

	if (!lister->chosen)
		return;
	fields_for_each(i, lister->chosen) {
		const struct field *field = &lister->fields[i];
		bool is_offset = i == LISTING_ADDRESS && run->listing->list == list_packets;

		text_printf(out, field->type == FIELD_TEXT ? "  %-*s" : "  %*s", (int)field->width,
			    is_offset ? "OFFSET" : field->title);
	}
	text_printf(out, "  %s\n", run->listing->title);
	out->data[start] = '#';
}

static struct error *run_listing(struct listing_run *run, const struct listing_options *options)
{
	struct lister *lister = &run->lister;
	struct playback_visitor visitor = {run, take_step, take_event};

	TRY(fields_parse(&field_set, options->fields, run->listing->defaults, &lister->chosen));
	TRY(playback_open(&lister->decoder, lister->request));
	if (options->kind == LISTING_INSTRUCTIONS)
		TRY(disassembler_create(lister->request->user, &lister->disassembler));
	if (options->kind == LISTING_PACKETS) {
		visitor.event = NULL;
		lister->decoder.flow.walk.with_packets = true;
		if (!options->fields && lister->decoder.recording.info.is_per_cpu)
			lister->chosen |= FIELD_BIT(LISTING_CPU);
	}
	lister->chosen &= ~run->listing->meaningless;
	lister->decoder.flow.in_time_order = true;
	memcpy(lister->fields, columns, sizeof(columns));
	lister->fields[LISTING_TID].width = tid_width(lister->request->reader->trace) + 2;
	put_titles(run);
	return playback_run(&lister->decoder, lister->request, &visitor);
}

struct error *listing_print(const struct pt_request *request, const struct listing_options *options,
			    struct output *output)
{
	struct listing_run run = {
		.lister = {.request = request, .output = output, .skip = options->skip},
		.listing = &listings[options->kind],
	};
	struct error *error = run_listing(&run, options);

	vector_for_each(text, &run.lister.texts)
		free(*text);
	vector_deinit(&run.lister.texts);
	disassembler_destroy(run.lister.disassembler);
	pt_decoder_deinit(&run.lister.decoder);
	return error;
}
