#include "libmcount/environment.h"

#include <errno.h>
#include <unistd.h>

#include "libmcount/loader.h"
#include "libmcount/session.h"
#include "libmcount/strings.h"

#define PRELOAD "LD_PRELOAD="
#define SESSION SESSION_VARIABLE "="
/* Its value has a letter for each thing that was added. */
#define ADDED "FTR_ADDED="
#define ADDED_SESSION 's'
#define ADDED_PRELOAD 'p'
#define ADDED_TO_PRELOAD 't'
#define MOST_ADDED_ENTRIES 3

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

static bool preloads_runtime(char *const *entry)
{
	return entry && find_string(*entry, runtime_path());
}

bool can_start_runtime(void)
{
	long failure = -SYSCALL(access, runtime_path(), R_OK);

	return failure != ENOENT && failure != EACCES && sandbox_spares_new_runtime();
}

static bool needs_change(char *const *environment, char *const *preload)
{
	if (!can_start_runtime())
		return preloads_runtime(preload);
	return is_recording() && !(preloads_runtime(preload) && find_entry(environment, SESSION));
}

size_t environment_room(char *const *environment)
{
	char **preload = find_entry(environment, PRELOAD);

	if (!needs_change(environment, preload))
		return 0;
	return (count_entries(environment) + MOST_ADDED_ENTRIES + 1) * sizeof(char *) +
	       sizeof(ADDED "sp") + sizeof(PRELOAD ":") + string_length(runtime_path()) +
	       (preload ? string_length(*preload) : 0);
}

/* The runtime comes first, so that its stand-ins are the ones found. */
static void write_preload(char *text, char *const *old)
{
	text = append_string(append_string(text, PRELOAD), runtime_path());
	if (old)
		append_string(append_string(text, ":"), after_prefix(*old, PRELOAD));
}

static void add_runtime(char **entries, size_t count, char *added)
{
	char *preload_text = added + sizeof(ADDED "sp");
	char *letter = append_string(added, ADDED);
	char **preload = find_entry(entries, PRELOAD);

	if (!find_entry(entries, SESSION)) {
		entries[count++] = session_assignment;
		*letter++ = ADDED_SESSION;
	}
	if (!preloads_runtime(preload)) {
		write_preload(preload_text, preload);
		*(preload ?: &entries[count++]) = preload_text;
		*letter++ = preload ? ADDED_TO_PRELOAD : ADDED_PRELOAD;
	}
	*letter = '\0';
	entries[count++] = added;
	entries[count] = NULL;
}

static void remove_entry(char **environment, const char *prefix)
{
	for (char **entry = find_entry(environment, prefix); entry && *entry; entry++)
		entry[0] = entry[1];
}

/* It changes the entry's text in place. */
static void remove_from_preload(char **environment)
{
	char **entry = find_entry(environment, PRELOAD);
	char *own = entry ? (char *)find_string(*entry, runtime_path()) : NULL;
	const char *rest = own ? own + string_length(runtime_path()) : NULL;

	if (!own)
		return;
	if (*rest)
		append_string(own, rest + 1);
	else if (own == *entry + string_length(PRELOAD))
		remove_entry(environment, PRELOAD);
	else
		own[-1] = '\0';
}

static void remove_runtime(char **entries, char *text)
{
	char **preload = find_entry(entries, PRELOAD);

	if (preload) {
		append_string(text, *preload);
		*preload = text;
	}
	remove_from_preload(entries);
	remove_entry(entries, SESSION);
}

char **environment_adapt(char *const *environment, void *room)
{
	size_t count = count_entries(environment);
	char **entries = room;
	char *text = (char *)(entries + count + MOST_ADDED_ENTRIES + 1);

	copy_bytes(entries, environment, count * sizeof(*entries));
	entries[count] = NULL;
	if (can_start_runtime())
		add_runtime(entries, count, text);
	else
		remove_runtime(entries, text);
	return entries;
}

void environment_hide_additions(void)
{
	char **added = find_entry(environ, ADDED);

	for (const char *letter = added ? after_prefix(*added, ADDED) : ""; *letter; letter++) {
		if (*letter == ADDED_TO_PRELOAD)
			remove_from_preload(environ);
		else
			remove_entry(environ, *letter == ADDED_SESSION ? SESSION : PRELOAD);
	}
	remove_entry(environ, ADDED);
}
