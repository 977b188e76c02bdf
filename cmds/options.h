/* The one option table's result. Every command accepts every option, and uses those it knows. */
#pragma once

#include "utils/filter/rules.h"
#include "utils/kernel/settings.h"
#include "utils/symbols/demangle.h"

enum color_mode {
	COLOR_MODE_AUTO,
	COLOR_MODE_ON,
	COLOR_MODE_OFF,
};

enum pt_choice {
	PT_CHOICE_NONE,
	PT_CHOICE_AUTO,
	PT_CHOICE_HW,
	PT_CHOICE_EMU,
	PT_CHOICE_STEP,
};

struct record_options {
	uint64_t buffer_size;  /* -b; 0 for the default */
	uint64_t ring_size;    /* --ring */
	uint64_t max_size;     /* --max-size */
	uint64_t string_limit; /* --max-string */
	int64_t max_threads;   /* --max-threads; 0 for the default */
	const char *clock;     /* --clock, or NULL */
	const char *libmcount_path;
	struct kernel_settings kernel;
	enum pt_choice pt;
	const char *pt_config;
	bool pt_snapshot;
	bool dereference;     /* --deref */
	bool estimate_return; /* -e */
	bool counts_only;     /* --count */
	bool no_randomize_addr;
	bool nest_libcall; /* -l */
	bool cull;
	bool keep_hooks;
	bool print_time; /* --time */
	bool keep;       /* live --record */
};

struct replay_options {
	int64_t column_offset;
	bool flat;
	bool column_view;
	bool task_newline;
	bool no_comment;
	bool no_merge;
	bool libname;
	bool fold;
	bool follow;
};

struct report_options {
	const char *diff; /* the other trace's directory */
	const char *diff_policy;
	int64_t sort_column;
	const char *histogram; /* a function */
	bool avg_total;
	bool avg_self;
	bool counters;
};

/* For reading Intel PT. */
struct pt_options {
	const char *symfs;
	const char *sample; /* report --sample */
	int64_t skip;
	bool mappings;
	bool by_instructions; /* --size-by */
};

struct command;

struct options {
	const struct command *command;
	bool is_command_implied; /* none was named, so it is live */
	bool help;
	bool usage;
	bool version;
	bool list_events;

	const char *directory; /* -d, or NULL for the default: see options_directory */
	int verbosity;
	const char *logfile;
	enum color_mode color;
	bool no_pager;
	enum demangle_style demangle;
	struct filter_options filter;

	const char *fields;  /* -f; several are joined by commas */
	const char *sort;    /* -s; the same */
	const char *format;  /* --format; --chrome and its like set it too */
	const char *output;  /* -o */
	const char *callers; /* graph --callers */
	double min_percent;
	uint64_t sample_time;
	int64_t count;        /* -n; 0 for the default */
	unsigned int topdown; /* the level, or 0 */
	bool compensate;
	bool task;
	bool srcline;
	bool symbols;
	bool system;
	bool no_args;
	bool arg_names;
	bool with_report;    /* --report */
	bool appends_output; /* an earlier view has begun the file of -o */

	struct record_options record;
	struct replay_options replay;
	struct report_options report;
	struct pt_options pt;

	char **operands; /* what follows the options, ended by NULL */
	int operand_count;
	char **argv;           /* ftr's own, whole */
	string_vector strings; /* those made or read from option files, which fields point at */
};

/*
 * Reads and checks the whole command line, which it borrows. Whether or not it fails, the options
 * need options_deinit.
 */
MUST_CHECK struct error *options_init(struct options *options, char **argv);
void options_deinit(struct options *options);

const char *options_directory(const struct options *options);
