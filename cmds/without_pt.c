/* Stands in for cmds/pt in a build without libipt. */
#include "cmds/command.h"
#include "cmds/message.h"
#include "cmds/pt_views.h"
#include "cmds/record.h"
#include "cmds/system.h"

#ifndef HAVE_LIBIPT

static struct error *lack(const char *what)
{
	return error_create(ERROR_UNSUPPORTED,
			    "%s needs the feature 'pt', which this ftr was built without; install "
			    "libipt and build it again",
			    what);
}

static int refuse(const char *what)
{
	return exit_status_of(lack(what));
}

struct error *record_with_pt(const struct options *options, const struct record_settings *settings,
			     notice_fn *notice, struct record_result *result)
{
	(void)options, (void)settings, (void)notice, (void)result;
	return lack("--pt");
}

struct error *check_pt_source(const struct options *options, enum pt_choice source)
{
	(void)options, (void)source;
	return lack("--pt");
}

int command_import(const struct options *options)
{
	(void)options;
	return refuse("import");
}

int command_annotate(const struct options *options)
{
	(void)options;
	return refuse("annotate");
}

int pt_dump(const struct options *options)
{
	(void)options;
	return refuse("this format");
}

int pt_report_samples(const struct options *options)
{
	(void)options;
	return refuse("report --sample");
}

int pt_info_mappings(const struct options *options)
{
	(void)options;
	return refuse("info --mappings");
}

#endif
