#include "utils/pt/import.h"

#include <inttypes.h>

#include "utils/base/escape.h"
#include "utils/pt/decoder.h"
#include "utils/pt/hybrid/merger.h"
#include "utils/record/facts.h"
#include "utils/record/outlet.h"

struct importer {
	const struct pt_import *import;
	struct pt_decoder decoder;
	struct call_builder *builder;
	struct merger *merger; /* if there is a skeleton */
	struct trace_writer *writer;
	uint32_t *modules;             /* by file: its id, or NO_ID */
	struct outlet_stream *streams; /* by thread */
	string_vector names;           /* the filter borrows them */
	struct pattern_audit *audit;
	struct outlet outlet;
};

static uint32_t find_hooked_module(const struct skeleton *skeleton, const char *path)
{
	for (uint32_t id = 0; skeleton && id < skeleton->trace->modules.count; id++)
		if (!strcmp(skeleton->trace->modules.items[id].path, path))
			return id;
	return NO_ID;
}

/* The caller keeps the decoding threads away. */
static uint32_t module_of(struct importer *importer, uint32_t file)
{
	struct pt_decoder *decoder = &importer->decoder;
	const struct code_image *image = &decoder->images.images.items[file];

	if (importer->modules[file] == NO_ID)
		importer->modules[file] =
			find_hooked_module(importer->import->skeleton, image->file->path);
	if (importer->modules[file] != NO_ID)
		return importer->modules[file];

	struct trace_module module = {
		.path = image->is_anonymous ? image->name : image->file->path,
		.build_id = image->build_id ?: image->file->build_id ?: "",
		.load_bias = image->load_bias,
	};

	return importer->modules[file] = trace_writer_add_module(importer->writer, &module);
}

static void show_to_rules(struct importer *importer, const struct trace_function *function,
			  const char *module)
{
	struct function_names names = {function->symbol, function->name, module,
				       function->is_library_call};

	filter_add_function(importer->outlet.filter, function, module);
	pattern_audit_see(importer->audit, &names);
}

static uint32_t add_function(void *context, const struct code_function *code)
{
	struct importer *importer = context;
	struct pt_decoder *decoder = &importer->decoder;
	struct trace_function function = code_function_describe(code);
	char *name = demangle(code->symbol, importer->import->demangle);

	vector_push(&importer->names, name);
	function.name = name;
	/* In a hybrid trace, the library calls are those that libmcount took for such. */
	function.is_library_call &= !importer->merger;
	block_store_lock(decoder->flow.walk.blocks);
	function.module = module_of(importer, code->image - decoder->images.images.items);
	block_store_unlock(decoder->flow.walk.blocks);
	show_to_rules(importer, &function, code->image->name);

	uint32_t id = trace_writer_add_function(importer->writer, &function);

	if (importer->merger)
		merger_add_function(importer->merger, id, &function, code->image->name);
	return id;
}

/* The filter must judge the times that a reader will see. */
static uint64_t stored_time(uint64_t time)
{
	return time - time % TRACE_CLOCK_STEP;
}

_Static_assert(CALL_EVENTS_AT_ONCE <= OUTLET_EVENTS, "an empty outlet holds them all");

/* They are passed on at once, so that their payloads need no copy. */
static void store_events(void *context, const struct event *events, size_t count)
{
	struct importer *importer = context;
	struct outlet *outlet = &importer->outlet;

	outlet_select(outlet, &importer->streams[events->thread]);
	for (size_t i = 0; i < count; i++) {
		outlet->events[i] = events[i];
		outlet->events[i].time = stored_time(events[i].time);
	}
	outlet->count = count;
	outlet_flush(outlet);
}

static void store_event(void *context, const struct event *event)
{
	store_events(context, event, 1);
}

static void merge_events(void *context, const struct event *events, size_t count)
{
	struct importer *importer = context;

	for (size_t i = 0; i < count; i++)
		merger_take(importer->merger, &events[i]);
}

static void merge_hook(void *context, uint32_t thread, enum hook_notice notice, uint64_t time)
{
	merger_notice(((struct importer *)context)->merger, thread, notice, time);
}

/* Its modules and functions come first and so keep their ids, which its values mention. */
static void add_skeleton(struct importer *importer, struct skeleton *skeleton)
{
	const struct recording *recording = &importer->decoder.recording;
	const struct trace *trace = skeleton->trace;

	importer->merger = merger_create(skeleton, recording->threads.count, store_event, importer);
	vector_for_each(module, &trace->modules)
		trace_writer_add_module(importer->writer, module);
	vector_for_each(function, &trace->functions) {
		trace_writer_add_function(importer->writer, function);
		show_to_rules(importer, function, trace->modules.items[function->module].name);
	}
	vector_for_each(thread, &trace->threads) {
		uint32_t index = recording_thread(recording, thread->tid,
						  thread->start_time + skeleton->clock_offset);

		if (index != NO_ID)
			merger_assign(importer->merger, index, thread - trace->threads.items);
	}
}

static bool take_steps(void *context, const struct step_batch *batch)
{
	struct importer *importer = context;

	call_builder_take(importer->builder, batch);
	return true;
}

static struct trace_thread describe_thread(struct importer *importer, uint32_t index)
{
	const struct recording *recording = &importer->decoder.recording;
	const struct recorded_thread *thread = &recording->threads.items[index];
	struct trace_thread described = recording_describe_thread(recording, index);
	uint32_t program = recording_program(recording, thread);

	if (program != NO_ID)
		described.program = module_of(importer, program);
	return described;
}

static void add_threads(struct importer *importer)
{
	const struct recording *recording = &importer->decoder.recording;

	for (uint32_t i = 0; i < recording->threads.count; i++) {
		struct trace_thread thread = recording_describe_thread(recording, i);

		trace_writer_add_thread(importer->writer, &thread);
		filter_add_thread(importer->outlet.filter, &thread);
	}
}

static void add_stubs(struct importer *importer)
{
	struct trace_module module = {.path = "[stubs]", .build_id = ""};
	struct trace_function stubs = {.symbol = STUBS_SYMBOL, .name = STUBS_SYMBOL, .file = ""};

	stubs.module = trace_writer_add_module(importer->writer, &module);
	filter_add_function(importer->outlet.filter, &stubs, module.path);
	trace_writer_add_function(importer->writer, &stubs);
}

static void end_threads(struct importer *importer)
{
	for (uint32_t i = 0; i < importer->decoder.recording.threads.count; i++) {
		uint64_t last_time = call_builder_finish(importer->builder, i);
		struct trace_thread thread = describe_thread(importer, i);

		if (importer->merger)
			last_time = merger_finish(importer->merger, i);
		outlet_close(&importer->outlet, &importer->streams[i]);
		thread.end_time = MAX(MAX(thread.end_time, thread.start_time), last_time);
		trace_writer_update_thread(importer->writer, i, &thread);
	}
}

static void add_facts(const struct importer *importer)
{
	const struct recording *recording = &importer->decoder.recording;
	struct pt_totals totals = call_builder_totals(importer->builder);
	struct trace_writer *writer = importer->writer;

	write_fact(writer, "process", FACT_INSTRUCTIONS, "%" PRIu64, totals.instructions);
	write_fact(writer, "process", "branches", "%" PRIu64, totals.branches);
	write_fact(writer, "process", "pt buffers", "%zu (one for each %s%s)",
		   recording->buffers.count, recording->info.is_per_cpu ? "CPU" : "thread",
		   recording->info.is_snapshot ? ", as snapshots" : "");
	write_fact(writer, "process", "mapped files", "%zu (see --mappings)",
		   recording->files.count);
	if (!recording->has_time)
		write_fact(writer, "process", "pt times", "none; an instruction counts as 1 ns");
	vector_for_each(image, &importer->decoder.images.images)
		if (image->problem && image->was_missed)
			write_fact(writer, "process", "missing code", "%s", image->problem);
}

static void add_warnings(const struct importer *importer, string_vector *warnings)
{
	const struct recording *recording = &importer->decoder.recording;
	AUTO_TEXT struct text sentence = {0};

	vector_for_each(image, &importer->decoder.images.images) {
		if (!image->problem || !image->was_missed)
			continue;
		text_escape_string(&sentence, image->problem);
		text_puts(&sentence, ", so its code is left out");
		if (image->file->path[0] == '/')
			text_puts(&sentence, "; say where it is with 'ftr import --symfs DIR'");
		vector_push(warnings, text_take(&sentence));
	}
	pattern_audit_describe(importer->audit, warnings);
	if (recording->lost_records)
		vector_push(warnings,
			    xasprintf("the kernel dropped %" PRIu64 " records about tasks "
				      "and mappings, so some code may be unknown",
				      recording->lost_records));
	if (importer->import->skeleton && skeleton_calls_left(importer->import->skeleton))
		vector_push(warnings,
			    xasprintf("%" PRIu64 " calls that libmcount recorded are left "
				      "out, as the packets do not know their threads",
				      skeleton_calls_left(importer->import->skeleton)));
	if (!recording->has_branches)
		vector_push(warnings, xstrdup("branches were not traced, so there are no calls"));
	else if (!recording->buffers.count)
		vector_push(warnings, xstrdup("the recording holds no packets"));
}

static struct error *save_code(struct importer *importer)
{
	AUTO_CLOSE int fd = -1;

	TRY(trace_writer_create_side_file(importer->writer, PT_CODE_FILE, &fd));
	return image_set_save(&importer->decoder.images, fd);
}

static void importer_start(struct importer *importer)
{
	const struct recording *recording = &importer->decoder.recording;
	struct skeleton *skeleton = importer->import->skeleton;
	struct call_listener listener = {
		.context = importer,
		.identify = add_function,
		.take = skeleton ? merge_events : store_events,
		.notice_hook = skeleton ? merge_hook : NULL,
	};
	struct flow *flow = &importer->decoder.flow;

	importer->modules = xcalloc(recording->files.count + 1, sizeof(*importer->modules));
	for (size_t i = 0; i < recording->files.count; i++)
		importer->modules[i] = NO_ID;
	importer->streams = xcalloc(recording->threads.count + 1, sizeof(*importer->streams));
	importer->builder = call_builder_create(&flow->walk, &listener);
	importer->audit = pattern_audit_create(importer->import->rules);
	importer->outlet.writer = importer->writer;
	importer->outlet.filter =
		filter_create(importer->import->rules, stored_time(flow_start_time(flow)));
	flow->in_time_order = filter_has_switches(importer->outlet.filter);
	flow->walk.with_stretches = true;
	flow->progress = importer->import->progress;
	flow->progress_context = importer->import->progress_context;
	if (skeleton)
		add_skeleton(importer, skeleton);
}

static void importer_stop(struct importer *importer)
{
	call_builder_destroy(importer->builder);
	if (importer->merger)
		merger_destroy(importer->merger);
	pattern_audit_destroy(importer->audit);
	filter_destroy(importer->outlet.filter);
	string_vector_deinit(&importer->names);
	free(importer->streams);
	free(importer->modules);
	pt_decoder_deinit(&importer->decoder);
}

struct error *pt_import(const struct pt_import *import, struct trace_writer *writer,
			struct trace_status *status, string_vector *warnings)
{
	struct image_search search = {import->symfs, import->build_cache, import->kernel_root};
	AUTO_FREE struct importer *importer = xcalloc(1, sizeof(*importer));

	importer->import = import;
	importer->writer = writer;
	TRY(pt_decoder_init(&importer->decoder, import->fd, &search));
	importer_start(importer);
	add_threads(importer);
	add_stubs(importer);

	struct error *error = flow_decode(&importer->decoder.flow, take_steps, importer);

	end_threads(importer);
	add_facts(importer);
	add_warnings(importer, warnings);
	status->losses[LOSS_PT_GAPS] += call_builder_totals(importer->builder).gaps;
	if (!error)
		error = save_code(importer);
	importer_stop(importer);
	return error;
}
