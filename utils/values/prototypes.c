#include "utils/values/prototypes.h"

#include <fcntl.h>
#include <string.h>

#include "arch/x86_64/convention.h"
#include "utils/base/strings.h"
#include "utils/values/constants.h"
#include "utils/values/prototype_table.h"

struct word {
	const char *start;
	size_t length;
};

struct parser {
	struct call *call;
	const char *next;
	const char *real; /* the type that `real` stands for */
	struct convention convention;
};

static struct word word_of(const char *string)
{
	return (struct word){string, strlen(string)};
}

static bool word_is(struct word word, const char *string)
{
	return !strncmp(word.start, string, word.length) && !string[word.length];
}

static struct word take_word(struct parser *parser)
{
	struct word word = {parser->next, strcspn(parser->next, " ,():")};

	parser->next += word.length + strspn(parser->next + word.length, " ,():");
	return word;
}

static uint32_t add_type(struct parser *parser, struct word word)
{
	static const struct {
		const char *name;
		enum type_kind kind;
		uint8_t size;
	} scalars[] = {
		{"int", TYPE_SIGNED, sizeof(int)},
		{"uint", TYPE_UNSIGNED, sizeof(int)},
		{"hex", TYPE_HEX, sizeof(int)},
		{"mode", TYPE_OCTAL, sizeof(int)},
		{"new_mode", TYPE_OCTAL, sizeof(int)},
		{"long", TYPE_SIGNED, sizeof(long)},
		{"size", TYPE_UNSIGNED, sizeof(size_t)},
		{"char", TYPE_CHAR, sizeof(char)},
		{"float", TYPE_FLOAT, sizeof(float)},
		{"double", TYPE_FLOAT, sizeof(double)},
		{"extended", TYPE_EXTENDED, sizeof(long double)},
		{"ptr", TYPE_ADDRESS, WORD_SIZE},
		{"function", TYPE_FUNCTION, WORD_SIZE},
		{"str", TYPE_STRING, WORD_SIZE},
		{"format", TYPE_FORMAT, WORD_SIZE},
		{"scan_format", TYPE_FORMAT, WORD_SIZE},
	};
	type_table *types = &parser->call->types;
	uint32_t index;

	if (word_is(word, "real"))
		word = word_of(parser->real);
	for (size_t i = 0; i < ARRAY_SIZE(scalars); i++) {
		if (word_is(word, scalars[i].name))
			return type_table_add_scalar(types, scalars[i].kind, scalars[i].size);
	}
	if (word_is(word, "bytes") || word_is(word, "text"))
		return type_table_add_text(types,
					   word_is(word, "text") ? TYPE_BOUNDED : TYPE_COUNTED, "",
					   0, WORD_SIZE);
	if (constants_add_type(types, word.start, word.length, &index))
		return index;
	return type_table_add_word(types, "?");
}

static struct shape shape_of(const struct type *type)
{
	if (type->kind == TYPE_EXTENDED)
		return shape_of_scalar(SCALAR_EXTENDED, type->size);
	return shape_of_scalar(type->kind == TYPE_FLOAT ? SCALAR_FLOAT : SCALAR_INTEGER,
			       MIN(type->size, WORD_SIZE));
}

static void parse_argument(struct parser *parser)
{
	struct word type_name = take_word(parser);

	if (word_is(type_name, "...")) {
		call_add_ellipsis(parser->call);
		return;
	}

	uint32_t index = add_type(parser, type_name);
	const struct type *type = &parser->call->types.items[index];
	struct shape shape = shape_of(type);
	struct place place = convention_place_argument(&parser->convention, &shape);
	if (type->kind == TYPE_COUNTED || type->kind == TYPE_BOUNDED) {
		unsigned int length_number = strtoul(take_word(parser).start, NULL, 10);

		place_add(&place,
			  convention_nth_argument(SCALAR_INTEGER, length_number - 1, WORD_SIZE));
	}

	struct word word = take_word(parser);
	AUTO_FREE char *name = xstrndup(word.start, word.length);
	struct call_value *value = call_add_argument(parser->call, name, index, place);
	value->is_scan_format = word_is(type_name, "scan_format");
	if (word_is(type_name, "new_mode"))
		value->needs = O_CREAT | (O_TMPFILE & ~O_DIRECTORY);
}

static void parse_prototype(struct parser *parser)
{
	struct word result = take_word(parser);

	take_word(parser);
	if (!word_is(result, "void")) {
		uint32_t index = add_type(parser, result);
		struct shape shape = shape_of(&parser->call->types.items[index]);

		call_set_result(parser->call, index,
				convention_place_result(&parser->convention, &shape));
	}
	while (*parser->next)
		parse_argument(parser);
}

static const char *find_prototype(struct word name)
{
	for (const char *const *prototype = prototype_table; *prototype; prototype++) {
		const char *start = strchr(*prototype, ' ') + 1;

		if (!strncmp(start, name.start, name.length) && start[name.length] == '(')
			return *prototype;
	}
	return NULL;
}

/* glibc's variants of a function start with its arguments: `open64`, `__memcpy_chk`. */
static const char *find_variant(struct word name, const char **real)
{
	static const struct {
		const char *prefix;
		const char *suffix;
		const char *real; /* set if this is a variant of a function of real numbers alone */
	} variants[] = {
		{"", "", NULL},          {"", "64", NULL},        {"", "_unlocked", NULL},
		{"__isoc99_", "", NULL}, {"__isoc23_", "", NULL}, {"__", "_chk", NULL},
		{"__", "64_chk", NULL},  {"", "f", "float"},      {"", "l", "extended"},
	};

	for (size_t i = 0; i < ARRAY_SIZE(variants); i++) {
		size_t before = strlen(variants[i].prefix);
		size_t after = strlen(variants[i].suffix);

		if (name.length <= before + after ||
		    strncmp(name.start, variants[i].prefix, before) != 0 ||
		    strcmp(name.start + name.length - after, variants[i].suffix) != 0)
			continue;

		const char *prototype = find_prototype(
			(struct word){name.start + before, name.length - before - after});
		*real = variants[i].real ? variants[i].real : "double";
		if (prototype && (!variants[i].real || starts_with(prototype, "real ")))
			return prototype;
	}
	return NULL;
}

void prototype_describe(struct call *call, const char *symbol)
{
	struct parser parser = {.call = call};

	parser.next = find_variant(word_of(symbol), &parser.real);
	if (parser.next)
		parse_prototype(&parser);
}
