#include "cmds/tui/screen.h"

#include <errno.h>
#include <langinfo.h>
#include <locale.h>
#include <signal.h>
#include <termios.h>
#include <wctype.h>

#include "cmds/tui/paint.h"
#include "utils/base/output.h"

#define ESCAPE_DELAY_MS 20
#define MOUSE_OFF "\033[?1000l\033[?1006l"
#define DELETE 127

static const struct glyphs unicode = {
	"▸",
	"▾",
	"│",
	"├",
	"└",
	"─",
	{"┌", "┐", "└", "┘"},
	"▼",
	"…",
	"▏",
	{" ", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"},
	true,
};

static const struct glyphs ascii = {
	"+",
	"-",
	"|",
	"|",
	"`",
	"-",
	{"+", "+", "+", "+"},
	"*",
	"~",
	"|",
	{" ", ".", ".", ".", ":", ":", ":", ":", "#"},
	false,
};

static const int fatal_signals[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGILL,  SIGTRAP, SIGABRT,
				    SIGBUS,  SIGFPE,  SIGUSR1, SIGSEGV, SIGUSR2, SIGALRM,
				    SIGTERM, SIGXCPU, SIGXFSZ, SIGSYS};

/* Global, because a signal handler gets no context. It cannot call curses, so all is prepared. */
static struct {
	struct termios modes;
	struct text codes;
	volatile sig_atomic_t is_needed;
} rescue;

static void restore_and_die(int number)
{
	if (rescue.is_needed) {
		write_all(STDOUT_FILENO, rescue.codes.data, rescue.codes.length);
		tcsetattr(STDIN_FILENO, TCSAFLUSH, &rescue.modes);
	}
	signal(number, SIG_DFL);
	raise(number);
}

/* Before curses starts, which then leaves these signals alone. */
static void catch_fatal_signals(void)
{
	tcgetattr(STDIN_FILENO, &rescue.modes);
	for (size_t i = 0; i < ARRAY_SIZE(fatal_signals); i++) {
		struct sigaction usual;

		if (!sigaction(fatal_signals[i], NULL, &usual) && usual.sa_handler == SIG_DFL)
			sigaction(fatal_signals[i],
				  &(struct sigaction){.sa_handler = restore_and_die}, NULL);
	}
}

static void prepare_rescue(void)
{
	static const char *const capabilities[] = {"sgr0", "cnorm", "rmkx", "rmcup"};

	if (tigetstr("kmous"))
		text_puts(&rescue.codes, MOUSE_OFF);
	for (size_t i = 0; i < ARRAY_SIZE(capabilities); i++) {
		const char *code = tigetstr(capabilities[i]) ?: "";

		/* `$<2>` asks for a delay. */
		text_append(&rescue.codes, code, strcspn(code, "$"));
	}
	rescue.is_needed = true;
}

/* Names are UTF-8, so that is assumed where the locale is missing. Lines and bars then stay ASCII.
 */
static const struct glyphs *choose_locale(void)
{
	const char *asked = getenv("LC_ALL") ?: getenv("LC_CTYPE") ?: getenv("LANG") ?: "";

	if (!setlocale(LC_CTYPE, "") || !*asked)
		setlocale(LC_CTYPE, "C.UTF-8");
	if (strcmp(nl_langinfo(CODESET), "UTF-8") != 0 || !*asked)
		return &ascii;
	return strcmp(getenv("TERM") ?: "", "linux") == 0 ? &ascii : &unicode;
}

static void set_up_input(void)
{
	cbreak();
	noecho();
	nonl();
	keypad(stdscr, true);
	set_escdelay(ESCAPE_DELAY_MS);
	/* Terminals differ on these two, and TERM often names another than the one in use. */
	define_key("\033[1~", KEY_HOME);
	define_key("\033[H", KEY_HOME);
	define_key("\033[4~", KEY_END);
	define_key("\033[F", KEY_END);
	mousemask(BUTTON1_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED, NULL);
	mouseinterval(0);
}

struct error *screen_open(struct screen *screen, bool wants_color)
{
	*screen = (struct screen){.glyphs = choose_locale()};
	catch_fatal_signals();
	screen->terminal = newterm(NULL, stdout, stdin);
	if (!screen->terminal)
		return error_create(ERROR_UNSUPPORTED,
				    "the terminal type '%s' is unknown; set TERM=xterm, or use "
				    "'ftr graph' or 'ftr report'",
				    getenv("TERM") ?: "");
	prepare_rescue();
	set_up_input();
	curs_set(0);
	screen->has_color = wants_color && paint_start_colors();
	return NULL;
}

void screen_close(struct screen *screen)
{
	screen_suspend();
	delscreen(screen->terminal);
	text_deinit(&rescue.codes);
	vector_deinit(&screen->typed_ahead);
	setlocale(LC_CTYPE, "C");
}

void screen_suspend(void)
{
	endwin();
	rescue.is_needed = false;
}

void screen_resume(void)
{
	rescue.is_needed = true;
	clearok(curscr, true);
	refresh();
}

static struct key mouse_key(void)
{
	struct key key = {.code = KEY_NONE};
	MEVENT event;

	/* Curses may hold a press and its release as one key. */
	while (key.code == KEY_NONE && getmouse(&event) == OK) {
		if (event.bstate & BUTTON1_PRESSED)
			key = (struct key){.code = KEY_CLICK, .x = event.x, .y = event.y};
		else if (event.bstate & BUTTON4_PRESSED)
			key.code = KEY_WHEEL_UP;
		else if (event.bstate & BUTTON5_PRESSED)
			key.code = KEY_WHEEL_DOWN;
	}
	return key;
}

/* The rest of a sequence that curses does not know must not be taken for commands. */
static struct key escape_key(void)
{
	timeout(0);

	int next = getch();

	if (next != '[') {
		if (next != ERR)
			ungetch(next);
		return (struct key){.code = KEY_ESCAPE};
	}
	do
		next = getch();
	while (next >= ' ' && next < '@');
	return (struct key){.code = KEY_NONE};
}

static struct key letter_key(wint_t letter)
{
	if (letter == KEY_ESCAPE)
		return escape_key();
	if (letter == '\r' || letter == '\n')
		return (struct key){.code = KEY_ENTER};
	if (letter == DELETE || letter == '\b')
		return (struct key){.code = KEY_BACKSPACE};
	return (struct key){.code = letter < DELETE ? (int)letter : KEY_LETTER,
			    .letter = iswprint(letter) ? (wchar_t)letter : 0};
}

static bool has_hung_up(void)
{
	struct termios modes;

	return tcgetattr(STDIN_FILENO, &modes) && errno != EINTR;
}

static struct key read_key(struct screen *screen, int wait_ms)
{
	wint_t code;

	timeout(wait_ms);
	switch (get_wch(&code)) {
	case OK:
		return letter_key(code);
	case KEY_CODE_YES:
		return code == KEY_MOUSE ? mouse_key() : (struct key){.code = (int)code};
	default:
		screen->is_closed = has_hung_up();
		return (struct key){.code = screen->is_closed ? KEY_CLOSED : KEY_NONE};
	}
}

struct key screen_key(struct screen *screen)
{
	struct key *waiting = screen->typed_ahead.items;
	struct key key = {.code = KEY_NONE};

	if (screen->typed_ahead.count) {
		key = *waiting;
		memmove(waiting, waiting + 1, --screen->typed_ahead.count * sizeof(key));
	}
	while (key.code == KEY_NONE)
		key = read_key(screen, -1);
	return key;
}

struct key screen_poll(struct screen *screen)
{
	return read_key(screen, 0);
}
