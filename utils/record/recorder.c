#include "utils/record/recorder.h"

#include <fcntl.h>
#include <inttypes.h>

#include "utils/filter/counter_rules.h"
#include "utils/filter/hook_rules.h"
#include "utils/record/advice.h"
#include "utils/record/descriptors.h"
#include "utils/record/facts.h"
#include "utils/record/forks.h"
#include "utils/record/program.h"
#include "utils/record/recording.h"

#define SMALLEST_RING 512

static uint64_t switch_signals(const struct filter_rules *rules)
{
	uint64_t signals = 0;

	for (int number = 1; number <= 64; number++) {
		if (filter_rules_signal_switch(rules, number) != SWITCH_NONE)
			signals |= UINT64_C(1) << (number - 1);
	}
	return signals;
}

static uint64_t ring_words(uint64_t bytes)
{
	uint64_t words = SMALLEST_RING;

	while (words * sizeof(uint64_t) < bytes)
		words *= 2;
	return bytes ? words : 0;
}

static bool spares_hooks(const struct recording *recording)
{
	return !recording->settings->keeps_hooks && filter_rules_spare_hooks(recording->rules);
}

static struct error *open_arena(struct recording *recording)
{
	const struct record_settings *settings = recording->settings;
	struct session_settings shared = {
		.switch_signals = switch_signals(recording->rules),
		.large_ring_size = ring_words(settings->buffer_size),
		.small_ring_size = ring_words(settings->buffer_size),
		.ring_count = MIN(settings->max_threads, MAX_RINGS),
		.clock = recording->shop.clock.counts_cycles ? CLOCK_CPU_TICKS : CLOCK_MONOTONIC,
		.plans_functions =
			filter_rules_have_wishes(recording->rules) ||
			(spares_hooks(recording) && filter_rules_have_selection(recording->rules)),
		.counts_only = settings->counts_only,
		.tells_patches = settings->witness != NULL,
		.patches_libraries = settings->nests_library_calls ||
				     filter_rules_patch_scope(recording->rules) == PATCH_ANY_FILE,
	};

	for (size_t i = 0; i < COUNTER_SOURCES; i++)
		shared.counter_groups[i] = recording->counters.events[i].group;
	shared.counters = recording->counters.sources;
	shared.plans_functions |= shared.counters != 0;
	return arena_init(&recording->arena, &shared);
}

static struct error *choose_counters(struct recording *recording)
{
	const struct record_settings *settings = recording->settings;
	unsigned int sources = filter_rules_counters(recording->rules, NULL);

	if ((sources || settings->topdown) && settings->entries_only)
		return error_create(ERROR_USAGE, "counters are read when a call returns, which -e "
						 "does not see; leave -e out");
	TRY(counter_setup_init(&recording->counters, sources, settings->topdown));
	if (settings->topdown && !filter_rules_have_selection(recording->rules))
		return error_create(ERROR_USAGE, "--topdown measures the functions that -F names; "
						 "add -F FUNC, or -F main");
	return NULL;
}

static struct error *open_kernel(struct recording *recording)
{
	struct filter_options options = *recording->settings->filter;

	options.kernel.no_sched |= recording->settings->counts_only;

	const struct kernel_request request = {
		.settings = &recording->settings->kernel,
		.options = &options,
		.rules = recording->rules,
		.add_function = functions_add_described,
		.context = &recording->functions,
	};

	return kernel_activity_create(&request, &recording->kernel);
}

static void connect_parts(struct recording *recording)
{
	struct workshop *shop = &recording->shop;

	recording->filter = filter_create(recording->rules, shop->clock.start_ns);
	recording->functions = (struct functions){
		.settings = recording->settings,
		.files = &recording->files,
		.writer = recording->writer,
		.filter = recording->filter,
		.rules = recording->rules,
		.spares_hooks = spares_hooks(recording),
		.with_locations = recording->settings->with_locations ||
				  filter_rules_need_locations(recording->rules) ||
				  filter_rules_have_wishes(recording->rules),
	};
	recording->planner = (struct planner){
		.kernel = recording->kernel,
		.patcher.sites = {.arena = &recording->arena,
				  .functions = &recording->functions,
				  .topdown = recording->counters.topdown},
		.patcher.notice = recording->notice,
	};
	recording->tasks = (struct tasks){.arena = &recording->arena, .shop = shop};
	sites_init(&shop->sites, &recording->arena, &recording->functions);
	shop->outlet.writer = recording->writer;
	shop->outlet.files = &recording->files;
	shop->outlet.filter = recording->filter;
	if (recording->settings->culls)
		shop->outlet.culler.sites = &shop->sites;
	shop->outlet.kernel = recording->kernel;
	shop->outlet.counters = &recording->counters;
	shop->outlet.counts = recording->settings->counts_only ? edge_counts_create() : NULL;
	if (filter_passes_all(recording->filter) && !filter_has_switches(recording->filter))
		shop->outlet.unfiltered_counts = shop->outlet.counts;
	shop->outlet.seeks_slow_calls =
		filter_shortest_snapshot_time(recording->filter) != UINT64_MAX;
	recording->flight.snapshots.directory = recording->settings->directory;
	recording->flight.snapshots.notice = recording->notice;
}

static struct error *open_writer(struct recording *recording)
{
	const struct record_settings *settings = recording->settings;

	TRY(trace_writer_create(settings->directory, &recording->writer));
	if (settings->ring_size)
		trace_writer_keep_latest(recording->writer, settings->ring_size);
	if (settings->max_size)
		trace_writer_limit_size(recording->writer, settings->max_size);
	return NULL;
}

static void write_clock_facts(struct recording *recording)
{
	const char *source =
		recording->shop.clock.counts_cycles ? "cycle counter" : "clock_gettime";

	write_fact(recording->writer, "process", FACT_CLOCK, "%s",
		   recording->settings->counts_only ? CLOCK_NONE : source);
}

static void destroy_recording(struct recording *recording)
{
	planner_deinit(&recording->planner);
	edge_counts_destroy(recording->shop.outlet.counts);
	forks_deinit(&recording->shop);
	culler_deinit(&recording->shop.outlet.culler);
	sites_deinit(&recording->shop.sites);
	tasks_deinit(&recording->tasks);
	filter_destroy(recording->filter);
	functions_deinit(&recording->functions);
	code_files_deinit(&recording->files);
	arena_deinit(&recording->arena);
	filter_rules_destroy(recording->rules);
	free(recording);
}

/* The loader splits its list at spaces and colons, so such a path goes by way of a descriptor. */
static char *preload_assignment(const char *runtime, int runtime_fd)
{
	const char *others = getenv("LD_PRELOAD");
	AUTO_FREE char *path = strpbrk(runtime, " :")
				       ? xasprintf("/proc/%d/fd/%d", getpid(), runtime_fd)
				       : xstrdup(runtime);

	return xasprintf("LD_PRELOAD=%s%s%s", path, others ? ":" : "", others ?: "");
}

static struct error *follow_in_kernel(void *kernel, pid_t pid)
{
	return kernel_activity_follow(kernel, pid);
}

static struct error *start_program(struct recording *recording, const char *path,
				   const char *runtime, int runtime_fd)
{
	struct session *session = recording->arena.session;
	string_vector assignments = {0};
	struct launch launch = {
		.path = path,
		.argv = recording->settings->program,
		.assignments = &assignments,
		.without_randomization = recording->settings->without_randomization,
		.prepare = kernel_activity_needs_pid(recording->kernel) ? follow_in_kernel : NULL,
		.context = recording->kernel,
		.launcher = recording->settings->launcher,
		.demand = {recording_is_needed, &recording->arena},
	};

	if (takes_runtime(path)) {
		vector_push(&assignments, preload_assignment(runtime, runtime_fd));
		vector_push(&assignments, xasprintf(SESSION_VARIABLE "=%d:%" PRIu64,
						    recording->arena.id, recording->arena.token));
		if (getenv("LD_PRELOAD"))
			vector_push(&assignments, xasprintf(SAVED_PRELOAD_VARIABLE "=LD_PRELOAD=%s",
							    getenv("LD_PRELOAD")));
		session->execs.begun++;
	} else {
		session->losses[LOST_PROGRAMS]++;
	}

	struct error *error = child_start(&recording->child, &launch);

	string_vector_deinit(&assignments);
	if (error)
		return error;
	recording->tasks.program_pid = recording->child.pid;
	release_inherited_pipes(recording->settings->prints_afterwards);
	return NULL;
}

static void collect_result(struct recording *recording, struct record_result *result)
{
	result->status = recording->shop.status;
	result->status.wait_status = recording->child.wait_status;
	result->status.finished = true;
	result->elapsed = recording->exit_time - recording->shop.clock.start_ns;
	result->usage = recording->child.usage;
	result->has_failed_snapshot = recording->flight.snapshots.has_failed;
	last_calls_describe(&recording->tasks.last_calls, &result->open_calls);
	patcher_advise(&recording->planner.patcher, &result->warnings);
	result->culled_functions = recording->shop.outlet.culler.culled_count;
	advise_on_rules(recording->rules, &recording->shop.sites, &result->warnings);
	write_end_facts(recording->writer, result->elapsed, &result->usage);
	result->write_error = trace_writer_finish(recording->writer, &result->status);
}

static struct error *run(struct recording *recording, const char *path, const char *runtime,
			 struct record_result *result)
{
	const struct record_settings *settings = recording->settings;
	AUTO_CLOSE int runtime_fd = open(runtime, O_PATH | O_CLOEXEC);

	TRY(choose_counters(recording));
	TRY(open_kernel(recording));
	tick_clock_init(&recording->shop.clock,
			!settings->uses_system_clock && cpu_clock_is_trusted());
	TRY(open_arena(recording));
	TRY(open_writer(recording));
	connect_parts(recording);

	struct error *error = start_program(recording, path, runtime, runtime_fd);

	if (error) {
		trace_writer_discard(recording->writer);
		return error;
	}
	patcher_load_decoder();
	write_start_facts(recording->writer, settings->command_line);
	write_clock_facts(recording);
	write_filter_fact(recording->writer, recording->rules);
	counter_setup_write_facts(&recording->counters, recording->writer);
	kernel_activity_write_facts(recording->kernel, recording->writer);
	recording_run(recording);
	collect_result(recording, result);
	return NULL;
}

static struct error *check_and_run(struct recording *recording, struct record_result *result)
{
	const struct record_settings *settings = recording->settings;
	AUTO_FREE char *path = NULL;
	AUTO_FREE char *runtime = NULL;
	struct filter_options filter = *settings->filter;

	filter.is_recording = true;
	TRY(record_settings_check(settings));
	TRY(filter_rules_create(&filter, &recording->rules));
	TRY(find_program(settings->program[0], &path));
	TRY(check_program(path));
	TRY(find_own_file("libmcount.so", settings->runtime_folder, &runtime));
	child_init(&recording->child);

	struct error *error = run(recording, path, runtime, result);

	/* Signals are still blocked, so none can stop the settings from being put back. */
	kernel_activity_destroy(TAKE(recording->kernel));
	child_deinit(&recording->child);
	return error;
}

struct error *record_program(const struct record_settings *settings, notice_fn *notice,
			     struct record_result *result)
{
	struct recording *recording = xcalloc(1, sizeof(*recording));

	*result = (struct record_result){0};
	recording->settings = settings;
	recording->notice = notice;

	struct error *error = check_and_run(recording, result);

	destroy_recording(recording);
	return error;
}

void record_result_deinit(struct record_result *result)
{
	error_destroy(result->write_error);
	string_vector_deinit(&result->warnings);
	text_deinit(&result->open_calls);
}
