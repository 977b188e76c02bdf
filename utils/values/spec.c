#include "utils/values/spec.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "arch/x86_64/convention.h"
#include "utils/base/vector.h"
#include "utils/values/spec_item.h"

#define MAX_ARGUMENT_NUMBER 255
#define MAX_STACK_WORD 4096
#define MAX_STRUCT_SIZE 65535

void value_specs_deinit(struct value_specs *specs)
{
	vector_for_each(spec, specs)
		free(spec->name);
	vector_deinit(specs);
}

/* The parsers below move `*at` past what they take, and leave it at the mistake if they fail. */
static bool accept(const char **at, const char *word)
{
	if (strncasecmp(*at, word, strlen(word)) != 0)
		return false;
	*at += strlen(word);
	return true;
}

static bool accept_number(const char **at, unsigned int min, unsigned int max, unsigned int *number)
{
	char *end;

	if (!isdigit((unsigned char)**at))
		return false;
	unsigned long value = strtoul(*at, &end, 10);
	if (value < min || value > max)
		return false;
	*number = value;
	*at = end;
	return true;
}

bool value_spec_is_item(const char *item)
{
	if (!accept(&item, "arg") && !accept(&item, "fparg") && !accept(&item, "retval"))
		return false;
	/* `argon2` could be a module. */
	return !isalpha((unsigned char)*item) && *item != '_';
}

static struct error *parse_subject(const char **at, struct value_spec *spec)
{
	if (accept(at, "retval"))
		spec->subject = SPEC_RETVAL;
	else if (accept(at, "fparg"))
		spec->subject = SPEC_FLOAT_ARGUMENT;
	else if (!accept(at, "arg"))
		return error_create(ERROR_USAGE, "expected argN, fpargN or retval");
	spec->format = spec->subject == SPEC_FLOAT_ARGUMENT ? 'f' : 'd';
	if (spec->subject != SPEC_RETVAL &&
	    !accept_number(at, 1, MAX_ARGUMENT_NUMBER, &spec->number))
		return error_create(ERROR_USAGE, "expected an argument number from 1 to %d",
				    MAX_ARGUMENT_NUMBER);
	return NULL;
}

static struct error *parse_bits(const char **at, struct value_spec *spec)
{
	const char *start = *at;
	bool is_float = spec->format == 'f';
	unsigned int bits = 0;

	if (!isdigit((unsigned char)**at))
		return NULL;
	accept_number(at, 8, 80, &bits);
	if (bits == 32 || bits == 64 || (is_float ? bits == 80 : bits == 8 || bits == 16)) {
		spec->size = bits / 8;
		return NULL;
	}
	*at = start;
	return error_create(ERROR_USAGE, "the size must be %s bits",
			    is_float ? "32, 64 or 80" : "8, 16, 32 or 64");
}

static struct error *parse_type_name(const char **at, struct value_spec *spec)
{
	if (!accept(at, ":") || !strcspn(*at, "%"))
		return error_create(ERROR_USAGE, "expected the type's name, as in %s",
				    spec->format == 'e' ? "e:color" : "t16:point");
	spec->name = xstrndup(*at, strcspn(*at, "%"));
	*at += strlen(spec->name);
	return NULL;
}

static struct error *parse_struct(const char **at, struct value_spec *spec)
{
	if (!accept_number(at, 0, MAX_STRUCT_SIZE, &spec->size))
		return error_create(ERROR_USAGE, "expected the struct's size in bytes, as in t16");
	return **at == ':' ? parse_type_name(at, spec) : NULL;
}

static struct error *parse_format(const char **at, struct value_spec *spec)
{
	if (spec->subject == SPEC_FLOAT_ARGUMENT) {
		if (!accept(at, "f") && !isdigit((unsigned char)**at))
			return error_create(ERROR_USAGE, "the size must be 32, 64 or 80 bits");
		return parse_bits(at, spec);
	}
	if (!**at || !strchr("diuxocsSfpet", **at))
		return error_create(ERROR_USAGE, "expected a format: d, i, u, x, o, c, s, S, f, p, "
						 "e:NAME or tSIZE");
	spec->format = *(*at)++;
	if (spec->format == 't')
		return parse_struct(at, spec);
	TRY(parse_bits(at, spec));
	return spec->format == 'e' ? parse_type_name(at, spec) : NULL;
}

static struct error *parse_place(const char **at, struct value_spec *spec)
{
	if (accept(at, "stack")) {
		unsigned int word;

		accept(at, "+");
		if (!accept_number(at, 1, MAX_STACK_WORD, &word))
			return error_create(ERROR_USAGE, "expected a stack word from 1 to %d",
					    MAX_STACK_WORD);
		place_add(&spec->place, convention_stack_word(word - 1, 0));
		return NULL;
	}
	do {
		size_t length = strcspn(*at, "+/%");
		struct place_part part;

		if (!register_by_name(*at, length, &part))
			return error_create(ERROR_USAGE,
					    "expected stack+N or a register: " REGISTER_NAMES);
		place_add(&spec->place, part);
		*at += length;
	} while (spec->format == 't' && spec->place.count < PLACE_MAX_PARTS && accept(at, "+"));
	return NULL;
}

static struct error *parse_item(const char **at, struct value_spec *spec)
{
	TRY(parse_subject(at, spec));
	if (accept(at, "/"))
		TRY(parse_format(at, spec));
	if (accept(at, "%"))
		TRY(parse_place(at, spec));
	if (**at)
		return error_create(ERROR_USAGE, "unexpected text; an item is like arg1/x32%%rdi");
	return NULL;
}

struct error *value_specs_parse(struct value_specs *specs, const char *item, size_t *bad_offset)
{
	struct value_spec spec = {0};
	const char *at = item;
	struct error *error = parse_item(&at, &spec);

	if (error) {
		*bad_offset = at - item;
		free(spec.name);
		return error;
	}
	vector_push(specs, spec);
	return NULL;
}

void value_specs_append(struct value_specs *specs, const struct value_specs *more)
{
	vector_for_each(spec, more) {
		vector_push(specs, *spec);
		if (spec->name)
			vector_last(specs)->name = xstrdup(spec->name);
	}
}

static size_t count_retvals(const struct value_specs *specs)
{
	size_t count = 0;

	vector_for_each(spec, specs)
		count += spec->subject == SPEC_RETVAL;
	return count;
}

bool value_specs_have_arguments(const struct value_specs *specs)
{
	return count_retvals(specs) < specs->count;
}

bool value_specs_have_retval(const struct value_specs *specs)
{
	return count_retvals(specs) > 0;
}
