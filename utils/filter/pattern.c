#include "utils/filter/pattern.h"

#include <fnmatch.h>
#include <string.h>

#include "utils/base/strings.h"
#include "utils/symbols/demangle.h"

#define REGEX_SPECIALS ".?*+^$|()[]{}\\"
#define PATH_REGEX_SPECIALS "?*^$|()[]{}\\" /* `.` and `+` are common in paths */
#define GLOB_SPECIALS "?*[\\"
#define MOST_COPIES 1000
#define DEEPEST_GROUP 64

/* Parts of real names that look like a regular expression. Each comes before its own prefixes. */
static const char *const literal_parts[] = {
	"operator()",  "operator[]", "operator new[]", "operator delete[]",
	"operator->*", "operator++", "operator+",      "operator*",
	"operator||",  "operator|",  "operator^",      "{{closure}}",
	".part.",      ".isra.",     ".constprop.",    ".lto_priv.",
	".llvm.",      ".cold.",     ".cold",          "(anonymous namespace)",
};

static size_t literal_part_length(const char *text)
{
	for (size_t i = 0; i < ARRAY_SIZE(literal_parts); i++) {
		if (starts_with(text, literal_parts[i]))
			return strlen(literal_parts[i]);
	}
	return 0;
}

static bool is_plain_name(const char *text)
{
	while (*text) {
		size_t length = literal_part_length(text);

		if (!length && strchr(REGEX_SPECIALS, *text))
			return false;
		text += MAX(length, 1);
	}
	return true;
}

/* True of `f(int (*)[])` and `a::{lambda()#1}`, which are not valid as regular expressions. */
static bool could_be_demangled(const char *text)
{
	long open = 0;

	for (const char *next = text; *next && open >= 0; next++)
		open += (strchr("([{", *next) != NULL) - (strchr(")]}", *next) != NULL);
	return !open && !strchr("*+?(", *text) && !strstr(text, ".*") &&
	       (strstr(text, "::") || strpbrk(text, "(<"));
}

/* The largest number in `{2,5}`. */
static uint64_t largest_count(const char *interval)
{
	char *end;
	uint64_t least = strtoull(interval + 1, &end, 10);

	return MIN(MAX(least, *end == ',' ? strtoull(end + 1, NULL, 10) : 0), UINT32_MAX);
}

/* regcomp copies what is repeated, so a short `a++++` or `(a{99}){99}` could use up all memory. */
static bool is_too_complex(const char *text)
{
	const uint64_t most = 2 * strlen(text) + MOST_COPIES;
	uint64_t group_starts[DEEPEST_GROUP];
	size_t depth = 0;
	uint64_t size = 0;
	uint64_t last = 0; /* the size of what a repetition would apply to */

	for (const char *next = text; *next && size <= most; next++) {
		if (*next == '+' || *next == '{') {
			uint64_t copies = last * (*next == '+' ? 1 : largest_count(next));

			size += copies;
			last += copies;
			next = *next == '{' ? strchr(next, '}') ?: next : next;
		} else if (*next == '(') {
			if (depth == DEEPEST_GROUP)
				return true;
			group_starts[depth++] = size;
		} else if (*next == ')' && depth) {
			last = ++size - group_starts[--depth];
		} else {
			last = *next == '*' || *next == '?' ? last + 1 : 1;
			next += *next == '\\' && next[1];
			size++;
		}
	}
	return size > most;
}

static struct error *compile(struct pattern *pattern)
{
	if (is_too_complex(pattern->text))
		return error_create(ERROR_USAGE, "the regular expression repeats too much; put \\ "
						 "before a + or { that stands for itself");

	AUTO_FREE regex_t *regex = xcalloc(1, sizeof(*regex));
	int failure = regcomp(regex, pattern->text, REG_EXTENDED | REG_NOSUB);
	char cause[128];

	if (failure) {
		regerror(failure, regex, cause, sizeof(cause));
		return error_create(ERROR_USAGE, "not a regular expression (%s); %s", cause,
				    pattern->text[0] == '*' ? "write .* for *, or add --match=glob"
							    : "put \\ before a special character");
	}
	pattern->kind = PATTERN_REGEX;
	pattern->regex = TAKE(regex);
	return NULL;
}

static void init_without_regex(struct pattern *pattern, const char *text, bool glob)
{
	*pattern = (struct pattern){
		.kind = glob && strpbrk(text, GLOB_SPECIALS) ? PATTERN_GLOB : PATTERN_EXACT,
		.text = xstrdup(text),
	};
}

struct error *pattern_init_function(struct pattern *pattern, const char *text, bool glob)
{
	init_without_regex(pattern, text, glob);
	if (glob || is_plain_name(text))
		return NULL;

	struct error *error = compile(pattern);

	if (!could_be_demangled(text))
		return error;
	error_destroy(error);
	return NULL;
}

struct error *pattern_init_path(struct pattern *pattern, const char *text, bool glob)
{
	init_without_regex(pattern, text, glob);
	return !glob && strpbrk(text, PATH_REGEX_SPECIALS) ? compile(pattern) : NULL;
}

void pattern_deinit(struct pattern *pattern)
{
	if (pattern->regex)
		regfree(pattern->regex);
	free(pattern->regex);
	free(pattern->text);
}

static bool matches(const struct pattern *pattern, const char *name)
{
	if (!strcmp(pattern->text, name))
		return true;
	if (pattern->kind == PATTERN_REGEX)
		return !regexec(pattern->regex, name, 0, NULL, 0);
	return pattern->kind == PATTERN_GLOB && !fnmatch(pattern->text, name, 0);
}

/* The compiler's copies of `parse`, such as `parse.constprop.0`, are `parse` to the user. */
static bool matches_original(const struct pattern *pattern, const char *name)
{
	const char *dot = strchr(name, '.');

	if (!dot || !literal_part_length(dot))
		return false;

	AUTO_FREE char *original = xstrndup(name, dot - name);

	return matches(pattern, original);
}

bool pattern_matches_function(const struct pattern *pattern, const struct function_names *function)
{
	if (matches(pattern, function->name) || !strcmp(pattern->text, function->symbol) ||
	    matches_original(pattern, function->name))
		return true;
	if (!is_mangled(function->symbol))
		return false;
	/* Only a pattern that looks mangled is tried on symbols, or `^_` would match all of C++. */
	if (is_mangled(pattern->text + (pattern->text[0] == '^')))
		return matches(pattern, function->symbol);
	if (!is_mangled(function->name) && !strpbrk(function->name, "(<[") &&
	    !strstr(function->name, "::h"))
		return false;

	/* The simple name works whatever style --demangle shows. */
	AUTO_FREE char *simple = demangle(function->symbol, DEMANGLE_SIMPLE);

	return matches(pattern, simple);
}

static bool matches_leading_parts(const struct pattern *pattern, const char *path)
{
	size_t length = strlen(pattern->text);

	if (pattern->kind == PATTERN_GLOB)
		return !fnmatch(pattern->text, path, FNM_LEADING_DIR);
	return !strncmp(pattern->text, path, length) &&
	       (!path[length] || path[length] == '/' || path[length - 1] == '/');
}

bool pattern_matches_path(const struct pattern *pattern, const char *path)
{
	if (!*path)
		return false;
	if (pattern->kind == PATTERN_REGEX)
		return matches(pattern, path) || matches(pattern, basename(path));
	while (!matches_leading_parts(pattern, path)) {
		path = strchr(path, '/');
		if (!path)
			return false;
		path++;
	}
	return true;
}
