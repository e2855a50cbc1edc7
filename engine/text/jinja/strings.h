#pragma once

#include "text/jinja/arguments.h"

// The algorithms of Python's str that methods, filters and operators share. All keep the user's marks.
namespace qs::text::jinja {

constexpr size_t notFound = std::string_view::npos;

/// Byte offsets, or notFound.
size_t findFirst(std::string_view text, std::string_view part, size_t from = 0);
size_t findLast(std::string_view text, std::string_view part);

enum class Side { Left, Right, Both };
/// Strips white space unless `characters` is given.
Text strip(const Text& text, Side side, Parameter characters = {});
/// Adds `fill` on that side until the text is `width` characters long.
Text pad(const Text& text, Side side, int64_t width, const Text& fill);

/// Splits at runs of white space unless `separator` is given, at most `limit` times unless that is
/// negative, starting from the left or the right.
std::shared_ptr<List> split(const Text& text, Side start, Parameter separator, int64_t limit);
std::shared_ptr<List> splitLines(const Text& text, bool keepEnds);
Text replace(const Text& text, const Text& old, const Text& replacement, int64_t limit);
/// Gives markup; markup stays as it is.
Text escapeHtml(const Text& text);

}  // namespace qs::text::jinja
