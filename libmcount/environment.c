#include "libmcount/environment.h"

#include <unistd.h>

#include "libmcount/interpose_exec.h"
#include "libmcount/loader.h"
#include "libmcount/session.h"
#include "libmcount/strings.h"

#define PRELOAD "LD_PRELOAD="
#define SESSION SESSION_VARIABLE "="
#define SAVED SAVED_PRELOAD_VARIABLE "="
#define ADDED_ENTRIES 2

static size_t count_entries(char *const *environment)
{
	size_t count = 0;

	while (environment && environment[count])
		count++;
	return count;
}

/* The loader goes by the last entry of a name. */
static char **find_entry(char *const *environment, const char *prefix)
{
	for (size_t i = count_entries(environment); i--;) {
		if (after_prefix(environment[i], prefix))
			return (char **)&environment[i];
	}
	return NULL;
}

bool environment_has_other_session(char *const *environment)
{
	char **entry = find_entry(environment, SESSION);

	return entry && !same_string(*entry, session_assignment);
}

static void remove_entry(char **entry)
{
	for (; *entry; entry++)
		entry[0] = entry[1];
}

/* False if the runtime's entries are not there. */
static bool remove_runtime(char **environment)
{
	char **preload = find_entry(environment, PRELOAD);
	char **assignment = find_entry(environment, SESSION);
	char **saved = find_entry(environment, SAVED);
	char **other = saved ?: preload;

	if (!preload || !after_prefix(after_prefix(*preload, PRELOAD), runtime_path()) ||
	    !assignment || environment_has_other_session(environment))
		return false;
	if (saved)
		*preload = (char *)after_prefix(*saved, SAVED);
	remove_entry(MAX(other, assignment));
	remove_entry(MIN(other, assignment));
	return true;
}

size_t environment_room(char *const *environment)
{
	char **preload = find_entry(environment, PRELOAD);

	return (count_entries(environment) + ADDED_ENTRIES + 1) * sizeof(char *) +
	       sizeof(PRELOAD ":") + string_length(runtime_path()) + sizeof(SAVED) +
	       (preload ? 2 * string_length(*preload) : 0);
}

/* The runtime comes first, so that its stand-ins are the ones found. */
static void add_runtime(char **entries, char *text)
{
	char **preload = find_entry(entries, PRELOAD);
	char **added = entries + count_entries(entries);
	char *end = append_string(append_string(text, PRELOAD), runtime_path());

	added[0] = text;
	added[1] = session_assignment;
	added[2] = NULL;
	if (!preload)
		return;
	added[0] = append_string(append_string(end, ":"), after_prefix(*preload, PRELOAD)) + 1;
	append_string(append_string(added[0], SAVED), *preload);
	*preload = text;
}

char **environment_copy(char *const *environment, bool with_runtime, void *room)
{
	size_t count = count_entries(environment);
	char **entries = room;
	char *text = (char *)(entries + count + ADDED_ENTRIES + 1);

	copy_bytes(entries, environment, count * sizeof(*entries));
	entries[count] = NULL;
	/* /proc/self/environ still has them, and may have been the source. */
	remove_runtime(entries);
	if (with_runtime)
		add_runtime(entries, text);
	return entries;
}

void environment_hide_additions(void)
{
	char **initial = initial_environment();

	if (!replace_exec_functions())
		return;
	/* The auxiliary vector follows, and Go's runtime among others looks for it there. */
	if (remove_runtime(initial))
		initial[count_entries(initial) + 1] = (char *)AT_IGNORE;
	/* An earlier constructor may have made a copy. */
	if (environ && environ != initial)
		remove_runtime(environ);
}
