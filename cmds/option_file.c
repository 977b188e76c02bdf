#include "cmds/option_file.h"

#include <ctype.h>
#include <fcntl.h>
#include <stdbool.h>

#include "utils/base/strings.h"
#include "utils/base/text.h"

#define MAX_FILE_SIZE ((size_t)16 << 20)
#define BYTE_ORDER_MARK "\ufeff"
#define NO_BREAK_SPACE "\u00a0"

struct scanner {
	const char *path;
	const char *next;
	size_t line;
};

static struct error *read_text(const char *path, struct text *content)
{
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t size = fd < 0 ? -1 : 1;

	while (size > 0 && content->length <= MAX_FILE_SIZE) {
		size = read(fd, text_reserve(content, 4096), 4096);
		content->length += MAX(size, 0);
	}
	if (size < 0)
		return error_from_errno("cannot read the option file '%s'", path);
	if (memchr(content->data, '\0', content->length))
		return error_create(ERROR_USAGE,
				    "the option file '%s' is binary or UTF-16; save it as UTF-8",
				    path);
	if (size)
		return error_create(ERROR_USAGE, "'%s' is too large for an option file", path);
	return NULL;
}

static size_t prefix_length(const char *text, const char *prefix)
{
	return starts_with(text, prefix) ? strlen(prefix) : 0;
}

static bool is_line_end(char byte)
{
	return byte == '\n' || byte == '\r' || !byte;
}

/* The length of what separates words here, or 0. That includes a `\` that continues the line. */
static size_t gap_length(const char *text)
{
	if (isspace((unsigned char)*text))
		return 1;
	if (*text == '\\')
		return is_line_end(text[1 + strspn(text + 1, " \t")]);
	return prefix_length(text, BYTE_ORDER_MARK) + prefix_length(text, NO_BREAK_SPACE);
}

/* False at the end of the file. */
static bool skip_to_word(struct scanner *scanner)
{
	for (;;) {
		const char *next = scanner->next;
		size_t length = *next == '#' ? strcspn(next, "\r\n") : gap_length(next);

		if (!length)
			return *next;
		scanner->line += *next == '\n' || (*next == '\r' && next[1] != '\n');
		scanner->next += length;
	}
}

/* Unlike a shell's, a backslash stays unless it is needed to escape: patterns are full of them. */
static void take_byte(struct scanner *scanner, const char *escapable, struct text *word)
{
	const char *next = scanner->next;

	if (*next == '\\' && next[1] && strchr(escapable, next[1]))
		next++;
	text_putc(word, *next);
	scanner->next = next + 1;
}

static struct error *take_quoted(struct scanner *scanner, struct text *word)
{
	char quote = *scanner->next++;

	while (*scanner->next != quote) {
		if (is_line_end(*scanner->next))
			return error_create(ERROR_USAGE, "%s:%zu: a %c is not closed; add another",
					    scanner->path, scanner->line, quote);
		take_byte(scanner, quote == '"' ? "\"\\" : "", word);
	}
	scanner->next++;
	return NULL;
}

static struct error *take_word(struct scanner *scanner, struct text *word)
{
	while (*scanner->next && !gap_length(scanner->next)) {
		if (*scanner->next == '"' || *scanner->next == '\'')
			TRY(take_quoted(scanner, word));
		else
			take_byte(scanner, "\"' #\\", word);
	}
	return NULL;
}

struct error *option_text_split(const char *path, const char *content, string_vector *owner,
				word_vector *words)
{
	struct scanner scanner = {.path = path, .next = content, .line = 1};
	AUTO_TEXT struct text word = {0};

	while (skip_to_word(&scanner)) {
		TRY(take_word(&scanner, &word));

		char *text = text_take(&word);
		char *origin = xasprintf("%s:%zu", path, scanner.line);

		vector_push(owner, text);
		vector_push(owner, origin);
		*vector_add(words) = (struct word){text, origin};
	}
	return NULL;
}

struct error *option_file_read(const char *path, string_vector *owner, word_vector *words)
{
	AUTO_TEXT struct text content = {0};

	TRY(read_text(path, &content));
	return option_text_split(path, text_string(&content), owner, words);
}
