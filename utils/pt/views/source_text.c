#include "utils/pt/views/source_text.h"

#include <stdio.h>
#include <sys/stat.h>

#include "utils/base/escape.h"

void source_texts_deinit(struct source_texts *texts)
{
	vector_for_each(lines, &texts->files)
		string_vector_deinit(lines);
	vector_deinit(&texts->files);
	string_map_deinit(&texts->by_path);
}

static string_vector read_lines(const char *path)
{
	struct stat status;
	FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
	AUTO_FREE char *line = NULL;
	string_vector lines = {0};
	size_t capacity = 0;

	if (!file)
		return lines;
	while (getline(&line, &capacity, file) > 0) {
		char *start = line + strspn(line, " \t");

		for (char *tab = start; (tab = strchr(tab, '\t'));)
			*tab = ' ';
		vector_push(&lines, xstrndup(start, strcspn(start, "\r\n")));
	}
	fclose(file);
	return lines;
}

void source_texts_put(struct source_texts *texts, struct source_location location, struct text *out)
{
	const char *name = basename(location.file);

	if (!string_map_find(&texts->by_path, location.file)) {
		string_map_set(&texts->by_path, location.file, texts->files.count);
		vector_push(&texts->files, read_lines(location.file));
	}

	const string_vector *lines =
		&texts->files.items[*string_map_find(&texts->by_path, location.file)];

	text_escape_string(out, name);
	text_printf(out, ":%u", location.line);
	if (location.line - 1 >= lines->count)
		return;
	text_puts(out, "  ");
	text_escape_string(out, lines->items[location.line - 1]);
}
