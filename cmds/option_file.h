/* Splits an option file into words, much as a shell would. */
#pragma once

#include "utils/base/error.h"
#include "utils/base/vector.h"

struct word {
	char *text;
	const char *origin; /* `file:line`, or NULL on the command line */
};

typedef VECTOR(struct word) word_vector;

/* Appends the file's words. The strings that they point at are added to `owner`. */
MUST_CHECK struct error *option_file_read(const char *path, string_vector *owner,
					  word_vector *words);
/* The same for a text at hand. Messages call it `path`. */
MUST_CHECK struct error *option_text_split(const char *path, const char *content,
					   string_vector *owner, word_vector *words);
