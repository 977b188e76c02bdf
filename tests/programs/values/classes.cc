/* The values of C++. */
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

#define KEPT __attribute__((noinline, weak))

namespace app
{
enum class Mode : char {
	Fast,
	Slow
};

KEPT std::string shout(std::string words)
{
	return words.append("!");
}

KEPT size_t measure(const std::string &words, Mode mode)
{
	return words.size() + static_cast<size_t>(mode);
}

KEPT std::string_view rest(std::string_view words)
{
	return words.substr(1);
}

KEPT std::unique_ptr<int> nothing(int number)
{
	return number ? nullptr : std::make_unique<int>();
}

KEPT int risky(int number)
{
	if (number < 0)
		throw std::range_error("negative");
	return number;
}

KEPT int careful(int number)
{
	try {
		return risky(number);
	} catch (const std::range_error &) {
		return 0;
	}
}
} // namespace app

int main()
{
	app::shout("hi");
	app::shout("too long to lie in the object");
	app::measure(std::string("a\0b", 3), app::Mode::Slow);
	app::rest("hello");
	app::nothing(1);
	app::careful(-1);
	app::careful(7);
}
