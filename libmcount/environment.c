#include "libmcount/environment.h"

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

static bool contains(const char *text, const char *part)
{
	for (; *text; text++) {
		if (after_prefix(text, part))
			return true;
	}
	return false;
}

static bool preloads_runtime(char *const *entry)
{
	return entry && contains(*entry, runtime_path());
}

size_t environment_room(char *const *environment)
{
	char **preload = find_entry(environment, PRELOAD);

	if (!is_recording() || (preloads_runtime(preload) && find_entry(environment, SESSION)))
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

char **environment_complete(char *const *environment, void *room)
{
	size_t count = count_entries(environment);
	char **entries = room;
	char *added = (char *)(entries + count + MOST_ADDED_ENTRIES + 1);
	char *preload_text = added + sizeof(ADDED "sp");
	char *letter = append_string(added, ADDED);

	copy_bytes(entries, environment, count * sizeof(*entries));
	entries[count] = NULL;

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
	return entries;
}

static void remove_entry(const char *prefix)
{
	for (char **entry = find_entry(environ, prefix); entry && *entry; entry++)
		entry[0] = entry[1];
}

static void remove_from_preload(void)
{
	char **entry = find_entry(environ, PRELOAD);
	char *value = entry ? *entry + string_length(PRELOAD) : NULL;
	const char *rest = value ? after_prefix(value, runtime_path()) : NULL;

	if (rest && *rest)
		append_string(value, rest + 1);
}

void environment_hide_additions(void)
{
	char **added = find_entry(environ, ADDED);

	for (const char *letter = added ? after_prefix(*added, ADDED) : ""; *letter; letter++) {
		if (*letter == ADDED_TO_PRELOAD)
			remove_from_preload();
		else
			remove_entry(*letter == ADDED_SESSION ? SESSION : PRELOAD);
	}
	remove_entry(ADDED);
}
