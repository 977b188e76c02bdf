/* What is known of the trace under one choice of filters. All of it is read before it is shown. */
#pragma once

#include "cmds/options.h"
#include "cmds/tui/screen.h"
#include "utils/analysis/call_graph.h"
#include "utils/analysis/line_index.h"
#include "utils/analysis/table.h"

struct survey {
	char *filters;   /* as they would be typed */
	uint32_t thread; /* the one that was chosen, or NO_ID */
	struct filter_rules *rules;
	struct reader reader;
	string_vector warnings;

	struct call_graph graph;
	struct table table;
	unsigned int details; /* that the table has: enum stats_detail */
	struct task_stats tasks;
	struct line_index *lines;
	struct slow_lines slow;
};

struct survey_request {
	const struct options *options;
	const struct reader *model; /* the survey's own differs only in its filter */
	const char *filters;
	uint32_t thread;
	unsigned int details;
};

/* Both show a progress bar, and can be stopped. */
MUST_CHECK struct error *survey_create(struct screen *screen, const struct survey_request *request,
				       struct survey **survey);
MUST_CHECK struct error *survey_read_details(struct survey *survey, struct screen *screen,
					     unsigned int details);
void survey_destroy(struct survey *survey);

bool survey_has_details(const struct survey *survey, unsigned int details);
/* What percentages are of: the time in all outermost calls. */
uint64_t survey_total(const struct survey *survey);
