#include "utils/pt/source/session.h"

#include <errno.h>

#include "utils/filter/counter_rules.h"
#include "utils/pt/hybrid/patch_log.h"
#include "utils/pt/hybrid/skeleton.h"
#include "utils/pt/import.h"
#include "utils/pt/source/bare_run.h"
#include "utils/pt/source/hw/pmu.h"
#include "utils/record/facts.h"
#include "utils/record/program.h"
#include "utils/symbols/elf_module.h"
#include "utils/symbols/hook_names.h"
#include "utils/trace/directory.h"

static const struct source_row {
	source_create_fn *create;
	const char *name;
	const char *times; /* why they are not the program's own, or NULL */
} source_rows[] = {
	[PT_SOURCE_HARDWARE] = {hardware_source_create, "hardware", NULL},
	[PT_SOURCE_EMULATOR] = {emulator_source_create, "emulator",
				"emulated, and so longer than native ones"},
	[PT_SOURCE_STEPPING] = {stepping_source_create, "single-stepping",
				"single-stepped, and so far longer than native ones"},
};

struct pt_session {
	const struct pt_wishes *wishes;
	const struct source_row *source;
	struct source_settings settings;
	struct source_outcome outcome;
	notice_fn *notice;
	struct record_result *result;
	struct trace_writer *writer;
	char *skeleton_folder; /* libmcount's own trace, or NULL */
	int log_failure;       /* errno, if its patches did not reach the packets */
};

static struct error *choose_source(struct pt_session *session)
{
	const struct pt_wishes *wishes = session->wishes;
	enum pt_source_kind kind = wishes->source;
	bool needs_hardware = wishes->config || wishes->is_snapshot;

	if (kind == PT_SOURCE_ANY) {
		struct error *lack = pmu_check(PMU_FOLDER);

		kind = lack && !needs_hardware ? PT_SOURCE_EMULATOR : PT_SOURCE_HARDWARE;
		if (!lack)
			session->notice("tracing with the CPU's Intel PT");
		else if (!needs_hardware)
			session->notice("this machine has no Intel PT, so the program runs in the "
					"emulator, and its times are emulated");
		error_destroy(lack);
	}
	if (needs_hardware && kind != PT_SOURCE_HARDWARE)
		return error_create(ERROR_USAGE, "%s is for --pt=hw only; leave it out",
				    wishes->config ? "--pt-config" : "--pt-snapshot");
	session->source = &source_rows[kind];
	return NULL;
}

/* The first option that only libmcount's own recorder can follow, or NULL. */
static const char *beyond_packets(const struct record_settings *settings)
{
	const struct rule_text *rule = filter_options_find(
		settings->filter, RULE_BIT(RULE_SIGNAL) | RULE_BIT(RULE_SNAPSHOT) |
					  RULE_BIT(RULE_PATCH) | RULE_BIT(RULE_UNPATCH));

	if (rule)
		return rule_option_name(rule->option);
	if (settings->kernel.traces_calls || settings->filter->kernel.depth ||
	    settings->filter->kernel.only)
		return "-k";
	if (settings->kernel.tracepoints)
		return "-E";
	if (settings->nests_library_calls)
		return "-l";
	if (settings->topdown)
		return "--topdown";
	if (settings->culls)
		return "--cull";
	if (settings->ring_size)
		return "--ring";
	if (settings->max_size)
		return "--max-size";
	return settings->counts_only ? "--count" : NULL;
}

/* Without libmcount, an instrumented program would run libc's profiler. */
static struct error *choose_hybrid(struct source_settings *settings)
{
	struct elf_module *module = elf_module_try_open(settings->program);
	struct error *error = NULL;

	settings->with_hooks = filter_rules_have_wishes(settings->rules);
	if (!module)
		return NULL;
	if (!elf_module_is_native(module))
		error = check_program(settings->program);
	settings->with_hooks |= elf_module_is_dynamic(module) && module_calls_entry_hook(module);
	elf_module_destroy(module);
	return error;
}

/* The filter must wait for the whole tree, so libmcount's own trace keeps every call. */
static struct error *run_with_hooks(struct pt_session *session, struct pt_source *source)
{
	struct record_settings settings = *session->settings.record;
	struct filter_options filter = *settings.filter;

	TRY(trace_create_temporary("hooks", &session->skeleton_folder));
	filter.only_values = true;
	filter.kernel.no_sched = true;
	settings.filter = &filter;
	settings.keeps_hooks = true;
	settings.directory = session->skeleton_folder;
	settings.launcher = &source->launcher;

	struct patch_log *log = patch_log_create(
		session->settings.packets, session->source == &source_rows[PT_SOURCE_HARDWARE]);
	struct patch_witness witness = patch_log_witness(log);

	settings.witness = &witness;

	struct error *error = record_program(&settings, session->notice, session->result);

	session->log_failure = patch_log_destroy(log);
	return error;
}

static struct error *run(struct pt_session *session)
{
	struct pt_source *source;

	TRY(session->source->create(&session->settings, &source));

	struct error *of_launch =
		session->settings.with_hooks
			? run_with_hooks(session, source)
			: run_bare(&session->settings, source, session->notice, session->result);
	struct error *of_source = source->finish(source, &session->outcome);

	/* A source that cannot attach cancels the launch, and knows why. */
	if (of_launch && of_launch->errno_value == ECANCELED)
		return error_first(of_source, of_launch);
	return error_first(of_launch, of_source);
}

static void write_facts(const struct pt_session *session)
{
	const struct source_row *source = session->source;

	write_start_facts(session->writer, session->settings.record->command_line);
	write_filter_fact(session->writer, session->settings.rules);
	write_fact(session->writer, "process", "pt source", "%s%s", source->name,
		   session->settings.with_hooks ? ", with libmcount" : "");
	if (source->times)
		write_fact(session->writer, "process", FACT_UNREAL_TIMES, "%s", source->times);
	write_end_facts(session->writer, session->result->elapsed, &session->result->usage);
}

/* What libmcount could not follow is in the packets all the same. */
static void note_losses(const struct pt_session *session)
{
	const struct source_outcome *outcome = &session->outcome;
	struct record_result *result = session->result;
	int write_failure = outcome->write_failure ?: session->log_failure;

	result->status.losses[LOSS_THREADS] += outcome->lost_threads;
	result->status.losses[LOSS_PROGRAMS] = outcome->lost_programs;
	result->status.losses[LOSS_LEFT_RUNNING] = outcome->left_running;
	/* The packets' times have libmcount's pauses in them, like the rest of its work. */
	result->status.waits = 0;
	result->status.wait_time = 0;
	if (!write_failure || result->write_error)
		return;
	errno = write_failure;
	result->write_error = error_from_errno("some packets did not reach the trace");
}

static struct error *decode(const struct pt_session *session, int packets)
{
	struct record_result *result = session->result;
	struct pt_import import = {
		.fd = packets,
		.kernel_root = session->outcome.has_kernel ? KERNEL_ROOT : NULL,
		.rules = session->settings.rules,
		.demangle = session->settings.record->demangle,
		.progress = session->wishes->progress,
		.progress_context = session->wishes->progress_context,
	};

	if (session->skeleton_folder)
		TRY(skeleton_create(session->skeleton_folder, import.demangle,
				    session->outcome.clock_offset, &import.skeleton));

	struct error *error =
		pt_import(&import, session->writer, &result->status, &result->warnings);

	skeleton_destroy(import.skeleton);
	return error;
}

/* Once the program has run, there is a trace whatever else fails. */
static struct error *fill_trace(struct pt_session *session)
{
	struct record_result *result = session->result;
	AUTO_FREE char *relative =
		side_file_path(session->settings.record->directory, PT_PACKETS_FILE);
	AUTO_CLOSE int packets = -1;

	TRY(trace_writer_create_side_file(session->writer, PT_PACKETS_FILE, &packets));

	AUTO_FREE char *absolute = realpath(relative, NULL);

	if (!absolute)
		return error_from_errno("cannot find %s", relative);
	session->settings.packets = absolute;
	TRY(run(session));
	write_facts(session);
	note_losses(session);

	struct error *error = error_wrap(decode(session, packets), "cannot decode the packets");

	result->write_error = error_first(result->write_error, error);
	return NULL;
}

static struct error *make_trace(struct pt_session *session)
{
	struct record_result *result = session->result;

	if (filter_rules_counters(session->settings.rules, NULL))
		return error_create(ERROR_USAGE, "--pt does not go with read=; leave one out");
	TRY(choose_hybrid(&session->settings));
	TRY(choose_source(session));
	TRY(trace_writer_create(session->settings.record->directory, &session->writer));

	struct error *error = fill_trace(session);

	if (session->skeleton_folder)
		error_destroy(trace_remove(session->skeleton_folder));
	free(session->skeleton_folder);
	if (error) {
		trace_writer_discard(session->writer);
		record_result_deinit(result);
		return error;
	}
	result->status.finished = true;
	result->write_error = error_first(result->write_error,
					  trace_writer_finish(session->writer, &result->status));
	return NULL;
}

struct error *pt_record_program(const struct record_settings *settings,
				const struct pt_wishes *wishes, notice_fn *notice,
				struct record_result *result)
{
	struct pt_session session = {.wishes = wishes, .notice = notice, .result = result};
	struct filter_rules *rules;
	AUTO_FREE char *program = NULL;

	*result = (struct record_result){0};
	if (beyond_packets(settings))
		return error_create(ERROR_USAGE, "--pt does not go with %s; leave one out",
				    beyond_packets(settings));
	TRY(find_program(settings->program[0], &program));
	TRY(filter_rules_create(settings->filter, &rules));
	session.settings = (struct source_settings){
		.record = settings,
		.rules = rules,
		.program = program,
		.pmu_folder = PMU_FOLDER,
		.config = wishes->config,
		.is_snapshot = wishes->is_snapshot,
	};

	struct error *error = make_trace(&session);

	filter_rules_destroy(rules);
	return error;
}
