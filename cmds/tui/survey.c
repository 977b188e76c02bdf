#include "cmds/tui/survey.h"

#include "cmds/tui/filter_line.h"
#include "cmds/tui/job.h"
#include "utils/analysis/rule_advice.h"

#define DEFAULT_SLOW_CALLS 20

static struct reader watched_reader(const struct survey *survey, struct job *job)
{
	struct reader reader = survey->reader;

	reader.progress = job_progress;
	reader.progress_context = job;
	return reader;
}

static bool take_nothing(void *context, const struct batch *batch)
{
	(void)context;
	(void)batch;
	return false;
}

/* The first reading finds where triggers switch tracing on and off, which only one may do. */
static struct error *find_switches(struct job *job)
{
	struct reader reader = watched_reader(job->context, job);

	return reader_by_stream(&reader, take_nothing, NULL);
}

/* For the readings after it, which run side by side. */
static struct reader later_reader(const struct survey *survey, struct job *job)
{
	struct reader reader = watched_reader(survey, job);

	reader.switches = NULL;
	return reader;
}

static struct error *read_graph(struct job *job)
{
	struct survey *survey = job->context;
	struct reader reader = later_reader(survey, job);

	call_graph_init(&survey->graph, reader.trace);
	survey->graph.with_ranges = true;
	return call_graph_read(&survey->graph, &reader);
}

static struct error *read_table(struct job *job)
{
	struct survey *survey = job->context;
	struct reader reader = later_reader(survey, job);
	struct function_stats stats;

	function_stats_init(&stats, reader.trace, survey->details);

	struct error *error = function_stats_read(&stats, &reader);

	if (!error) {
		table_deinit(&survey->table);
		table_init_functions(&survey->table, &stats);
	}
	function_stats_deinit(&stats);
	return error;
}

static bool take_batch(void *context, const struct batch *batch)
{
	struct survey *survey = context;

	/* They are only there to choose between threads. */
	if (survey->tasks.tasks.count > 1)
		task_stats_add(&survey->tasks, batch);
	line_index_add(survey->lines, batch);
	return true;
}

static struct error *read_lines(struct job *job)
{
	struct survey *survey = job->context;
	struct reader reader = later_reader(survey, job);

	TRY(reader_by_stream(&reader, take_batch, survey));
	line_index_finish(survey->lines);
	slow_lines_finish(&survey->slow);
	return NULL;
}

static struct error *read_all(struct survey *survey, struct screen *screen,
			      const struct survey_request *request)
{
	const struct options *options = request->options;
	struct trace *trace = request->model->trace;
	int32_t tid = request->thread == NO_ID ? 0 : trace->threads.items[request->thread].tid;
	struct job first = {.work = find_switches, .context = survey};
	struct job rest[] = {{.work = read_lines, .context = survey},
			     {.work = read_graph, .context = survey},
			     {.work = read_table, .context = survey}};

	TRY(filter_line_parse(survey->filters, tid, &survey->rules));
	TRY(reader_init(&survey->reader, trace, survey->rules));
	if (request->model->compensates)
		TRY(reader_compensate(&survey->reader));
	draw_progress(screen, "Reading", 0);
	if (survey->reader.switches)
		TRY(jobs_run(screen, "Preparing", &first, 1));
	task_stats_init(&survey->tasks, trace);
	slow_lines_init(&survey->slow, trace, options->count ?: DEFAULT_SLOW_CALLS);
	survey->lines = line_index_create(&survey->reader, options->replay.no_merge, &survey->slow);
	TRY(jobs_run(screen, "Reading", rest, ARRAY_SIZE(rest)));
	describe_idle_rules(survey->rules, &survey->reader, NULL, &survey->warnings);
	return NULL;
}

struct error *survey_create(struct screen *screen, const struct survey_request *request,
			    struct survey **survey)
{
	struct survey *made = xcalloc(1, sizeof(*made));

	made->filters = xstrdup(request->filters);
	made->thread = request->thread;
	made->details = request->details;

	struct error *error = read_all(made, screen, request);

	if (error)
		survey_destroy(made);
	else
		*survey = made;
	return error;
}

struct error *survey_read_details(struct survey *survey, struct screen *screen,
				  unsigned int details)
{
	struct job job = {.work = read_table, .context = survey};
	unsigned int known = survey->details;

	survey->details = details | (known & ~STATS_APART);
	draw_progress(screen, "Reading", 0);

	struct error *error = jobs_run(screen, "Reading", &job, 1);

	if (error)
		survey->details = known;
	return error;
}

void survey_destroy(struct survey *survey)
{
	line_index_destroy(survey->lines);
	slow_lines_deinit(&survey->slow);
	task_stats_deinit(&survey->tasks);
	table_deinit(&survey->table);
	call_graph_deinit(&survey->graph);
	string_vector_deinit(&survey->warnings);
	reader_deinit(&survey->reader);
	filter_rules_destroy(survey->rules);
	free(survey->filters);
	free(survey);
}

/* Other details only add to the table, but this one changes its rows. */
bool survey_has_details(const struct survey *survey, unsigned int details)
{
	return !(details & ~survey->details) && !((details ^ survey->details) & STATS_APART);
}

uint64_t survey_total(const struct survey *survey)
{
	return survey->graph.nodes.items[GRAPH_ROOT].total;
}
