/* One call for each kind of value. The functions are visible, so no compiler may change them. */
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __clang__
#define KEPT __attribute__((noinline, weak))
#else
#define KEPT __attribute__((noipa))
#endif
#define USE(value) __asm__ volatile("" : : "g"(value) : "memory")

enum color {
	RED,
	GREEN = 5,
	BLUE = -1
};
enum style {
	BOLD = 1,
	ITALIC = 2,
	WIDE = 4
};

struct point {
	int x, y;
};
struct split {
	double real;
	long whole;
};
struct large {
	long a, b, c;
	char name[8];
};
struct node {
	const char *name;
	struct node *next;
	struct point at;
};

int global;

KEPT int integers(signed char a, unsigned char b, short c, unsigned short d, int e, unsigned int f,
		  long g, unsigned long h)
{
	USE(a + b + c + d + f + g + h);
	return e;
}

KEPT long word(long value)
{
	return value;
}

KEPT bool negate(bool truth, char letter)
{
	USE(letter);
	return !truth;
}

KEPT enum color paint(enum color color, enum style style)
{
	USE(style);
	return color;
}

KEPT double reals(float a, long double b, double c)
{
	return (double)(a + b + c);
}

KEPT const char *text(const char *string)
{
	return string;
}

KEPT void pointers(int (*function)(const char *), int *data)
{
	USE(function);
	USE(data);
}

KEPT void data(int number, int *place)
{
	USE(number);
	USE(place);
}

KEPT struct split structs(struct point point, struct split split)
{
	return (struct split){split.real + point.x, split.whole + point.y};
}

KEPT struct large grow(int step, struct large large)
{
	large.a += step;
	return large;
}

KEPT void visit(const struct node *node)
{
	USE(node);
}

static void call_library(void)
{
	char buffer[64];

	USE(open("/no/such/file", O_RDONLY | O_CLOEXEC));
	USE(snprintf(buffer, sizeof(buffer), "%d %s %.1f %c %.*s", -1, "x", 2.5, 'c', 2, "abc"));
	USE(sscanf("]1 2 3", "%*[]%]%d %*d %%", &global));
	USE(getenv("NO SUCH NAME"));
}

int main(void)
{
	const struct node node = {"first", NULL, {3, 4}};
	const long words[] = {-2, 1L << 55, -0x7fffffffffffffffL, -3};
	int *const places[] = {NULL, &global, (int *)0xffffffffff600000};

	integers(-1, 255, -3, 65535, -5, 4000000000U, -7, -1UL);
	/* The first call from a place takes the runtime's slow path, and the others its fast one.
	 */
	for (volatile int i = 0; i < 4; i++)
		word(words[i]);
	for (volatile int i = 0; i < 3; i++)
		data(-i, places[i]);
	negate(true, '\n');
	paint(BLUE, BOLD | WIDE);
	reals(1.5F, 2.25L, 0.125);
	text("say \"hi\"\t\033[1m é日本\xff");
	text(NULL);
	pointers(puts, &global);
	structs((struct point){1, 2}, (struct split){0.5, 7});
	grow(1, (struct large){1, 2, 3, "bob"});
	visit(&node);
	call_library();
	return 0;
}
