/* The records of the `meta` file, each written and read side by side. */
#include "utils/trace/catalog.h"

#include "utils/base/escape.h"
#include "utils/trace/files.h"

#define UNKNOWN "<unknown>"
/* The stand-ins that a trace may have even if `meta` is gone: at least, and at most. */
#define FEW_STAND_INS ((uint64_t)1 << 17)
#define MANY_STAND_INS ((uint64_t)1 << 20)

static void *own(struct trace *trace, void *memory)
{
	vector_push(&trace->files->owned, memory);
	return memory;
}

static const char *take_string(struct trace *trace, struct bytes *body)
{
	return own(trace, bytes_string(body));
}

static char *escaped(const char *string)
{
	AUTO_TEXT struct text out = {0};

	text_escape_string(&out, string);
	return xstrdup(text_string(&out));
}

/* An id makes room for all below it, so a wild one must not be believed. */
static bool is_plausible(const struct trace *trace, uint64_t id)
{
	const uint64_t *sizes = trace->files->sizes;
	uint64_t stand_ins = FEW_STAND_INS + sizes[FILE_EVENTS] / RECORD_HEADER_SIZE;

	return id < sizes[FILE_META] / RECORD_HEADER_SIZE + MIN(stand_ins, MANY_STAND_INS);
}

/* The stand-in for no module takes the next free id, which a live recorder may come to use. */
static void forget_unknown_module(struct trace *trace)
{
	vector_for_each(function, &trace->functions)
		if (function->module == trace->files->unknown_module)
			function->module = NO_ID;
	trace->files->unknown_module = NO_ID;
}

static bool expect_module(struct trace *trace, uint32_t id)
{
	if (id == NO_ID)
		return true;
	if (!is_plausible(trace, id))
		return false;
	if (id == trace->files->unknown_module)
		forget_unknown_module(trace);
	vector_extend_to(&trace->modules, (size_t)id + 1);
	return true;
}

bool catalog_expect(struct trace *trace, uint64_t functions, uint64_t threads, uint64_t streams)
{
	if (!is_plausible(trace, functions) || !is_plausible(trace, threads) ||
	    !is_plausible(trace, streams))
		return false;
	vector_extend_to(&trace->functions, functions);
	vector_extend_to(&trace->threads, threads);
	while (trace->streams.count < streams)
		*vector_add(&trace->streams) = (struct trace_stream){
			.thread = NO_ID, .chunks.shelf = &trace->files->shelf};
	return true;
}

void put_fact(struct text *out, const struct trace_fact *fact)
{
	size_t start = record_begin(out, RECORD_FACT);

	put_string(out, fact->section);
	put_string(out, fact->key);
	put_string(out, fact->value);
	record_end(out, start);
}

static bool add_fact(struct trace *trace, struct bytes *body)
{
	struct trace_fact fact;

	fact.section = take_string(trace, body);
	fact.key = take_string(trace, body);
	fact.value = take_string(trace, body);
	if (!body->failed)
		vector_push(&trace->facts, fact);
	return !body->failed;
}

void put_module(struct text *out, uint32_t id, const struct trace_module *module)
{
	size_t start = record_begin(out, RECORD_MODULE);

	put_varint(out, id);
	put_string(out, module->path);
	put_string(out, module->build_id);
	put_varint(out, module->load_bias);
	record_end(out, start);
}

static bool add_module(struct trace *trace, struct bytes *body)
{
	uint32_t id = bytes_varint32(body);
	struct trace_module module;

	module.path = take_string(trace, body);
	module.build_id = take_string(trace, body);
	module.load_bias = bytes_varint(body);
	if (body->failed || id == NO_ID || !expect_module(trace, id))
		return false;
	module.name = basename(module.path);
	trace->modules.items[id] = module;
	return true;
}

void put_function(struct text *out, uint32_t id, const struct trace_function *function)
{
	size_t start = record_begin(out, RECORD_FUNCTION);

	put_varint(out, id);
	put_string(out, function->symbol);
	put_varint(out, function->module);
	put_varint(out, function->offset);
	put_varint(out, function->size);
	put_varint(out, (function->is_library_call ? FUNCTION_LIBRARY_CALL : 0) |
				(function->is_outside ? FUNCTION_OUTSIDE : 0) |
				function->origin << FUNCTION_ORIGIN_SHIFT);
	put_string(out, function->file);
	put_varint(out, function->line);
	put_blob(out, function->signature, function->signature_size);
	record_end(out, start);
}

static bool add_function(struct trace *trace, struct bytes *body)
{
	uint32_t id = bytes_varint32(body);
	struct trace_function function = {0};

	function.symbol = take_string(trace, body);
	function.module = bytes_varint32(body);
	function.offset = bytes_varint(body);
	function.size = bytes_varint32(body);
	uint64_t flags = bytes_varint(body);
	function.is_library_call = flags & FUNCTION_LIBRARY_CALL;
	function.is_outside = flags & FUNCTION_OUTSIDE;
	function.origin = flags >> FUNCTION_ORIGIN_SHIFT & FUNCTION_ORIGIN_MASK;
	function.file = take_string(trace, body);
	function.line = bytes_varint32(body);
	struct bytes signature = bytes_blob(body);
	if (body->failed || id < trace->files->named_functions ||
	    !expect_module(trace, function.module) || !catalog_expect(trace, id + 1ULL, 0, 0))
		return false;
	if (signature.left)
		function.signature = own(trace, xmemdup(signature.next, signature.left));
	function.signature_size = signature.left;
	trace->functions.items[id] = function;
	return true;
}

void put_thread(struct text *out, uint32_t id, const struct trace_thread *thread)
{
	size_t start = record_begin(out, RECORD_THREAD);

	put_varint(out, id);
	put_varint(out, (uint32_t)thread->pid);
	put_varint(out, (uint32_t)thread->tid);
	put_varint(out, (uint32_t)thread->parent_pid);
	put_varint(out, thread->program);
	put_string(out, thread->name);
	put_varint(out, thread->start_time);
	put_varint(out, thread->end_time);
	record_end(out, start);
}

static bool add_thread(struct trace *trace, struct bytes *body)
{
	uint32_t id = bytes_varint32(body);
	struct trace_thread thread;

	thread.pid = (int32_t)bytes_varint32(body);
	thread.tid = (int32_t)bytes_varint32(body);
	thread.parent_pid = (int32_t)bytes_varint32(body);
	thread.program = bytes_varint32(body);
	AUTO_FREE char *raw_name = bytes_string(body);
	thread.start_time = bytes_varint(body);
	thread.end_time = bytes_varint(body);
	if (body->failed || thread.end_time > MAX_TIME || !expect_module(trace, thread.program) ||
	    !catalog_expect(trace, 0, id + 1ULL, 0))
		return false;

	/* A thread is written again for each new end time, mostly with the same name. */
	AUTO_FREE char *name = escaped(raw_name);
	const char *known = trace->threads.items[id].name;
	thread.name = known && strcmp(known, name) == 0 ? known : own(trace, TAKE(name));
	trace->threads.items[id] = thread;
	return true;
}

void put_stream(struct text *out, uint32_t id, const struct stream_record *stream)
{
	size_t start = record_begin(out, RECORD_STREAM);

	put_varint(out, id);
	put_varint(out, stream->thread);
	put_varint(out, stream->fiber);
	put_varint(out, stream->is_closed ? STREAM_CLOSED : 0);
	put_varint(out, stream->event_count);
	put_varint(out, stream->start_time);
	record_end(out, start);
}

static bool add_stream(struct trace *trace, struct bytes *body)
{
	uint32_t id = bytes_varint32(body);
	uint32_t thread = bytes_varint32(body);
	uint32_t fiber = bytes_varint32(body);
	uint64_t flags = bytes_varint(body);
	uint64_t event_count = bytes_varint(body);
	uint64_t start_time = body->left ? bytes_varint(body) : 0;

	if (body->failed || !catalog_expect(trace, 0, thread + 1ULL, id + 1ULL))
		return false;
	struct trace_stream *stream = &trace->streams.items[id];
	stream->thread = thread;
	stream->fiber = fiber;
	stream->is_closed = flags & STREAM_CLOSED;
	stream->written_events = event_count;
	stream->start_time = start_time;
	return true;
}

void put_note(struct text *out, const struct trace_note *note)
{
	size_t start = record_begin(out, RECORD_NOTE);

	put_varint(out, note->function);
	put_varint(out, note->kind);
	put_varint(out, note->time);
	put_varint(out, note->value);
	record_end(out, start);
}

static bool add_note(struct trace *trace, struct bytes *body)
{
	struct trace_note note;

	note.function = bytes_varint32(body);
	note.kind = bytes_varint32(body);
	note.time = bytes_varint(body);
	note.value = bytes_varint(body);
	if (body->failed || !catalog_expect(trace, note.function + 1ULL, 0, 0))
		return false;
	vector_push(&trace->notes, note);
	return true;
}

void put_edge(struct text *out, const struct trace_edge *edge)
{
	size_t start = record_begin(out, RECORD_EDGE);

	put_varint(out, edge->caller);
	put_varint(out, edge->callee);
	put_varint(out, edge->count);
	record_end(out, start);
}

static bool add_edge(struct trace *trace, struct bytes *body)
{
	struct trace_edge edge;

	edge.caller = bytes_varint32(body);
	edge.callee = bytes_varint32(body);
	edge.count = bytes_varint(body);
	uint64_t highest = edge.caller == NO_ID ? edge.callee : MAX(edge.caller, edge.callee);
	if (body->failed || !catalog_expect(trace, highest + 1, 0, 0))
		return false;
	edge_table_add(&trace->edges, edge);
	return true;
}

bool catalog_add(struct trace *trace, struct record *record)
{
	switch (record->kind) {
	case RECORD_FACT:
		return add_fact(trace, &record->body);
	case RECORD_MODULE:
		return add_module(trace, &record->body);
	case RECORD_FUNCTION:
		return add_function(trace, &record->body);
	case RECORD_THREAD:
		return add_thread(trace, &record->body);
	case RECORD_STREAM:
		return add_stream(trace, &record->body);
	case RECORD_NOTE:
		return add_note(trace, &record->body);
	case RECORD_EDGE:
		return add_edge(trace, &record->body);
	default:
		return true;
	}
}

static uint32_t unknown_module(struct trace *trace)
{
	if (trace->files->unknown_module == NO_ID) {
		trace->files->unknown_module = trace->modules.count;
		vector_push(&trace->modules, (struct trace_module){0});
	}
	return trace->files->unknown_module;
}

static void name_function(struct trace *trace, uint32_t id)
{
	struct trace_function *function = &trace->functions.items[id];
	struct trace_files *files = trace->files;
	AUTO_FREE char *plain = demangle(function->symbol, files->style);
	AUTO_FREE char *name = escaped(plain ? plain : function->symbol);
	const uint64_t *known = string_map_find(&files->name_ids, name);

	function->name_length = strlen(name);
	if (known) {
		function->name_id = *known;
		function->name = trace_function_named(trace, *known)->name;
		return;
	}
	function->name_id = trace->names.count;
	function->name = own(trace, TAKE(name));
	string_map_set(&files->name_ids, function->name, function->name_id);
	vector_push(&trace->names, id);
}

static void complete_function(struct trace *trace, uint32_t id)
{
	struct trace_function *function = &trace->functions.items[id];

	if (!function->symbol) {
		function->symbol = own(trace, xasprintf("<unknown-%u>", id));
		function->module = NO_ID;
		function->file = "";
	}
	name_function(trace, id);
}

/* Views merge the functions of one name, so the mark goes to them all by way of the first. */
static void mark_culled(struct trace *trace)
{
	struct trace_function *functions = trace->functions.items;
	const uint32_t *first = trace->names.items;

	vector_for_each(note, &trace->notes)
		functions[first[functions[note->function].name_id]].is_culled |=
			note->kind == NOTE_CULLED;
	vector_for_each(function, &trace->functions)
		function->is_culled = functions[first[function->name_id]].is_culled;
}

void catalog_complete(struct trace *trace)
{
	while (trace->files->named_functions < trace->functions.count)
		complete_function(trace, trace->files->named_functions++);
	mark_culled(trace);
	vector_for_each(function, &trace->functions)
		if (function->module == NO_ID)
			function->module = unknown_module(trace);
	vector_for_each(module, &trace->modules)
		if (!module->path)
			*module = (struct trace_module){
				.path = UNKNOWN, .build_id = "", .name = UNKNOWN};
	vector_for_each(thread, &trace->threads)
		if (!thread->name)
			*thread = (struct trace_thread){.program = NO_ID, .name = UNKNOWN};
	/* Such a stream has no events. It got its room from a later one, which had a thread. */
	vector_for_each(stream, &trace->streams)
		if (stream->thread == NO_ID)
			stream->thread = 0;
}
