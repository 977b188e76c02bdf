#include "utils/record/planner.h"

#include <errno.h>
#include <signal.h>

#include "utils/base/monotonic.h"
#include "utils/base/strings.h"
#include "utils/filter/counter_rules.h"
#include "utils/record/foreign_pids.h"
#include "utils/record/tail_calls.h"
#include "utils/values/plan.h"

/* Matching more takes longer than the questions that it saves. */
#define MOST_SYMBOLS_TO_MATCH 10000

bool import_returns_twice(const char *name)
{
	static const char *const names[] = {"setjmp", "_setjmp", "sigsetjmp", "__sigsetjmp",
					    "getcontext"};

	return is_among(name, names);
}

/* Sanitizers and coverage take their callers' addresses as data. */
static bool is_instrumentation(const char *name)
{
	static const char *const prefixes[] = {"__asan_", "__tsan_",  "__msan_",
					       "__lsan_", "__ubsan_", "__sanitizer_"};

	return starts_with_any(name, prefixes);
}

/* Even under --no-libcall, the filter is left to drop the calls that show where a jump landed. */
static bool wants_import(const struct planner *planner, const char *name)
{
	if (planner->functions->settings->filter->no_libcall)
		return import_returns_twice(name) || strcmp(name, "__cxa_begin_catch") == 0;
	return !is_instrumentation(name);
}

/* With -F alone, the runtime need not ask about each function, but only about those near a match.
 */
static void bound_plans(const struct planner *planner, struct code_file *file,
			struct file_plan *plan)
{
	plan->planned_end = file->end;
	if (!planner->arena->settings.plans_functions || filter_rules_have_wishes(planner->rules) ||
	    planner->arena->settings.counts_in_place ||
	    elf_module_symbols(file->elf)->count > MOST_SYMBOLS_TO_MATCH)
		return;
	plan->planned_end = 0;
	vector_for_each(symbol, elf_module_symbols(file->elf)) {
		AUTO_NAMES struct symbol_names names;

		symbol_names_init(&names, planner->functions, file, symbol);
		if (symbol->is_data || !filter_rules_select(planner->rules, &names.all))
			continue;
		if (!plan->planned_end)
			plan->planned_start = symbol->address;
		plan->planned_end = symbol->address + symbol->size;
	}
}

static uint32_t plan_file(struct planner *planner, const struct request *request)
{
	AUTO_FREE char *name = xstrndup(request->path, sizeof(request->path));
	int tid = request->tid
			  ?: find_foreign_process(planner->arena, request->own_pid,
						  request->session_address);
	struct code_file *file =
		code_files_open(planner->functions->files, tid, request->subject, name);

	if (!file || file->plan)
		return file ? file->plan : 0;

	struct file_plan *plan = arena_add_plan(planner->arena, sizeof(*plan), &file->plan);

	if (!plan)
		return 0;
	*plan = (struct file_plan){
		.location = file->location,
		.start = file->start,
		.end = file->end,
		.has_landing_pads = elf_module_has_landing_pads(file->elf),
		.may_change_code = elf_module_refers_to(file->elf, "mprotect"),
	};
	elf_module_code_span(file->elf, &plan->code_start, &plan->code_end);
	bound_plans(planner, file, plan);
	return file->plan;
}

static uint32_t plan_imports(struct planner *planner, uint64_t location)
{
	uint64_t address;
	struct code_file *file = code_files_find(planner->functions->files, location, &address);

	if (!file || file->imports_plan)
		return file ? file->imports_plan : 0;

	const struct imports *imports = elf_module_imports(file->elf);
	size_t size =
		sizeof(struct imports_plan) + imports->uses.count * sizeof(struct planned_use);
	struct imports_plan *plan = arena_add_plan(planner->arena, size, &file->imports_plan);
	uint32_t count = 0;

	if (!plan)
		return 0;
	vector_for_each(use, &imports->uses) {
		const struct import *import = &imports->functions.items[use->import];

		if (wants_import(planner, import->name))
			plan->uses[count++] = (struct planned_use){
				use->end_address, import->got_address, use->import};
	}
	plan->import_count = imports->functions.count;
	plan->use_count = count;
	return file->imports_plan;
}

static uint32_t publish(struct planner *planner, const struct values_plan *values,
			const struct function_plan *head)
{
	const struct text *entry = &values->entry_program;
	const struct text *exit = &values->exit_program;
	uint32_t offset;

	if (!entry->length && !exit->length && !head->keeps_return_address && !head->wakes_hooks &&
	    !head->counters)
		return 0;

	struct function_plan *plan = arena_add_plan(
		planner->arena, sizeof(*plan) + entry->length + exit->length, &offset);

	if (!plan) {
		planner->plans_without_room++;
		return 0;
	}
	*plan = *head;
	plan->entry_size = entry->length;
	plan->exit_size = exit->length;
	memcpy(plan->programs, entry->data ?: "", entry->length);
	memcpy(plan->programs + entry->length, exit->data ?: "", exit->length);
	return offset;
}

static uint8_t counters_of(const struct planner *planner, const struct function_names *names)
{
	bool is_measured = planner->topdown && filter_rules_select(planner->rules, names);

	return filter_rules_counters(planner->rules, names) | (is_measured ? planner->topdown : 0);
}

static uint32_t plan_paired(struct planner *planner, uint64_t location)
{
	struct function_facts facts =
		functions_describe(planner->functions, location, ROLE_ADDRESSED);

	return publish(planner, &(struct values_plan){0},
		       &(struct function_plan){.counters = counters_of(planner, &facts.names)});
}

/* When calls are counted in place, a thunk serves only to name the maker of a tail call. */
static uint32_t plan_counting(struct planner *planner, uint64_t location)
{
	uint64_t address;
	struct code_file *file = code_files_find(planner->functions->files, location - 1, &address);

	planner->reader = planner->reader ?: instruction_reader_create();
	if (!planner->reader || !file || may_make_tail_call(planner->reader, file, address))
		return 0;
	return publish(planner, &(struct values_plan){0},
		       &(struct function_plan){.keeps_return_address = true});
}

static uint32_t plan_function(struct planner *planner, uint64_t location, enum function_role role)
{
	const struct record_settings *settings = planner->functions->settings;
	struct function_facts facts = functions_describe(planner->functions, location, role);
	struct value_specs specs = {0};
	struct function_wishes wishes = filter_rules_wishes(planner->rules, &facts.names, &specs);
	struct values_request request = {
		.module = facts.file && role == ROLE_HOOKED ? facts.file->elf : NULL,
		.symbol = facts.names.symbol,
		.address = facts.address,
		.hook_address = facts.hook_address,
		.specs = &specs,
		.auto_arguments = wishes.auto_arguments,
		.auto_retval = wishes.auto_retval,
		.dereference = settings->dereference,
		.string_limit = settings->string_limit ?: VALUES_DEFAULT_STRING_LIMIT,
	};
	struct values_plan values;

	values_plan_init(&values, &request);
	if (request.module) {
		facts.file->needs_dwarf |= wishes.auto_arguments || wishes.auto_retval;
		facts.file->gave_dwarf |= values.is_from_dwarf;
	}
	functions_set_signature(planner->functions, location, role, &values.signature);

	const struct function_plan head = {
		.keeps_return_address = wishes.recover,
		.wakes_hooks = planner->arena->settings.unhooks &&
			       filter_rules_select(planner->rules, &facts.names),
		.counters = counters_of(planner, &facts.names),
	};
	uint32_t plan = publish(planner, &values, &head);

	values_plan_deinit(&values);
	value_specs_deinit(&specs);
	return plan;
}

static uint32_t plan_for(struct planner *planner, const struct request *request)
{
	switch (request->kind) {
	case REQUEST_FILE:
		return plan_file(planner, request);
	case REQUEST_IMPORTS:
		return plan_imports(planner, request->subject);
	case REQUEST_FUNCTION:
		if (planner->arena->settings.counts_in_place)
			return plan_counting(planner, request->subject);
		return plan_function(planner, request->subject, ROLE_HOOKED);
	case REQUEST_PROGRAM_PATCHES:
		return patcher_plan(&planner->patcher, request->subject, true);
	case REQUEST_LIBRARY_PATCHES:
		return patcher_plan(&planner->patcher, request->subject, false);
	case REQUEST_IMPORT:
		return plan_function(planner, request->subject, ROLE_IMPORT);
	case REQUEST_PAIRED:
		return plan_paired(planner, request->subject);
	default:
		return 0;
	}
}

/* The program may replace a file as soon as it runs on. */
static void read_symbols(const struct code_files *files, size_t first)
{
	for (size_t i = first; i < files->all.count; i++)
		elf_module_symbols(files->all.items[i]->elf);
}

bool planner_answer(struct planner *planner)
{
	struct session *session = planner->arena->session;
	uint32_t asked = LOAD(session->requests_asked);
	size_t old_files = planner->functions->files->all.count;

	if (asked == planner->requests_seen)
		return false;
	planner->requests_seen = asked;
	for (size_t i = 0; i < MAX_REQUESTS; i++) {
		struct request *request = &session->requests[i];

		if (LOAD(request->state) != REQUEST_ASKED)
			continue;

		uint64_t start = monotonic_ns();

		request->plan = plan_for(planner, request);
		kernel_activity_excuse(planner->kernel, request->tid, start);
		STORE(request->state, REQUEST_ANSWERED);
		wake_waiters(&request->state);
	}
	read_symbols(planner->functions->files, old_files);
	return true;
}

bool planner_is_asked_again(struct planner *planner)
{
	return changes_soon(&planner->arena->session->requests_asked, planner->requests_seen,
			    &planner->misses);
}

void planner_sweep(struct planner *planner)
{
	for (size_t i = 0; i < MAX_REQUESTS; i++) {
		struct request *request = &planner->arena->session->requests[i];

		if (LOAD(request->state) == REQUEST_ANSWERED && request->tid > 0 &&
		    kill(request->tid, 0) != 0 && errno == ESRCH)
			REPLACE(request->state, REQUEST_ANSWERED, REQUEST_FREE);
	}
}

void planner_deinit(struct planner *planner)
{
	if (planner->reader)
		instruction_reader_destroy(planner->reader);
}
