#include "utils/symbols/simple_name.h"

#include <ctype.h>
#include <stdlib.h>

#include "utils/base/strings.h"

/* Moves past the word if it comes next. */
static bool accept(const char **next, const char *word)
{
	if (!starts_with(*next, word))
		return false;
	*next += strlen(word);
	return true;
}

static bool is_word_byte(char byte)
{
	return isalnum((unsigned char)byte) || byte == '_' || byte == '$' || (byte & 0x80);
}

static size_t word_length(const char *next)
{
	size_t length = 0;

	while (is_word_byte(next[length]))
		length++;
	return length;
}

static bool accept_word(const char **next, const char *word)
{
	return word_length(*next) == strlen(word) && accept(next, word);
}

/* Copies a whole word, or else one byte. */
static const char *copy_token(const char *next, struct text *out)
{
	size_t length = word_length(next);

	length += !length;
	text_append(out, next, length);
	return next + length;
}

/* From an opening bracket to just past the one that closes it. */
static const char *skip_group(const char *next, char close)
{
	char open = *next;
	size_t depth = 0;

	do {
		depth += *next == open;
		depth -= *next == close;
		next++;
	} while (depth && *next);
	return next;
}

/* The length of the sign after `operator`, if it is one that could be taken for a bracket. */
static size_t bracket_operator_length(const char *next)
{
	static const char *const signs[] = {
		"<=>", "<<=", ">>=", "->*", "<<", ">>", "<=", ">=", "->", "()", "[]", "<", ">"};

	for (size_t i = 0; i < ARRAY_SIZE(signs); i++) {
		if (starts_with(next, signs[i]))
			return strlen(signs[i]);
	}
	return 0;
}

/* The same for `<`. Comparisons and Rust's function types hold angles that are no brackets. */
static const char *skip_angles(const char *next)
{
	size_t depth = 0;

	do {
		if (*next == '(') {
			next = skip_group(next, ')');
		} else if (accept_word(&next, "operator")) {
			next += bracket_operator_length(next);
		} else if (is_word_byte(*next)) {
			next += word_length(next);
		} else if (!accept(&next, " -> ") && !accept(&next, " .> ")) {
			depth += *next == '<';
			depth -= *next == '>';
			next++;
		}
	} while (depth && *next);
	return next;
}

static const char *skip_parameters(const char *next)
{
	next = skip_group(next, ')');
	while (accept(&next, " const") || accept(&next, " volatile") ||
	       accept(&next, " restrict") || accept(&next, " &&") || accept(&next, " &"))
		continue;
	return next;
}

/* A conversion's type ends with the name, or at the empty parameters before a local name. */
static const char *skip_conversion_type(const char *next)
{
	while (*next) {
		if (starts_with(next, "()") && starts_with(skip_parameters(next), "::"))
			break;
		next = *next == '<' ? skip_angles(next) : next + 1;
	}
	return next;
}

/* `next` is just past the keyword. */
static const char *copy_operator(const char *next, struct text *out)
{
	const char *end = next;

	text_puts(out, "operator");
	if (!accept(&end, " ")) {
		end += bracket_operator_length(end);
	} else if (accept_word(&end, "new") || accept_word(&end, "delete") ||
		   accept_word(&end, "co_await")) {
		accept(&end, "[]");
	} else {
		text_puts(out, "(cast)");
		return skip_conversion_type(end);
	}
	text_append(out, next, end - next);
	/* A space keeps `operator<` apart from its template arguments. */
	return starts_with(end, " <") ? end + 1 : end;
}

/* `{lambda(int)#1}` becomes `$_0`, which is how clang names lambdas in the first place. */
static const char *copy_lambda(const char *next, struct text *out)
{
	const char *end = skip_group(next, '}');
	const char *number = memrchr(next, '#', end - next);

	text_printf(out, "$_%lu", number ? strtoul(number + 1, NULL, 10) - 1 : 0);
	return end;
}

void simplify_cxx_name(const char *name, struct text *out)
{
	for (const char *next = name; *next;) {
		if (accept_word(&next, "operator"))
			next = copy_operator(next, out);
		else if (accept(&next, "(anonymous namespace)"))
			text_puts(out, "_GLOBAL__N_1");
		else if (starts_with(next, "{lambda"))
			next = copy_lambda(next, out);
		else if (starts_with(next, "[abi:"))
			next = skip_group(next, ']');
		else if (*next == '<')
			next = skip_angles(next);
		else if (*next == '(')
			next = skip_parameters(next);
		else
			next = copy_token(next, out);
	}
}

/* v0 writes `<a::B>::c` where the legacy scheme has `a::B::c`. */
static void unwrap_inherent_type(struct text *out, size_t start)
{
	char *name = out->data + start;
	size_t length = out->length - start;
	size_t end = 1;

	if (!length || *name != '<')
		return;
	while (end < length && (is_word_byte(name[end]) || name[end] == ':'))
		end++;
	if (end == length || name[end] != '>')
		return;
	memmove(name, name + 1, end - 1);
	memmove(name + end - 1, name + end + 1, length - end - 1);
	out->length -= 2;
}

/* Angles after a name hold its generic arguments. Others, as in `<A as B>::c`, are kept. */
void simplify_rust_name(const char *name, struct text *out)
{
	size_t start = out->length;

	text_reserve(out, strlen(name));
	for (const char *next = name; *next;) {
		if (accept(&next, "::<impl "))
			text_puts(out, "::<impl ");
		else if (starts_with(next, "::<"))
			next = skip_angles(next + 2);
		else if (*next == '<' && next > name && (is_word_byte(next[-1]) || next[-1] == '}'))
			next = skip_angles(next);
		else
			next = copy_token(next, out);
	}
	unwrap_inherent_type(out, start);
}
