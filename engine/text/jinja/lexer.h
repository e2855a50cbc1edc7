#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace qs::text::jinja {

struct Lexeme {
    enum class Kind {
        Data,
        PrintStart,
        PrintEnd,
        TagStart,
        TagEnd,
        Name,
        String,
        Integer,
        Float,
        Symbol,
        End
    };

    Kind kind = Kind::End;
    std::string text;  ///< Without a string's quotes and escapes, or a number's underscores.
    int line = 0;
};

/// Splits a template as Jinja does with trim_blocks and lstrip_blocks. The last lexeme is End. `line`
/// follows the work, so that it places an Error.
std::vector<Lexeme> lex(std::string_view source, int& line);

}  // namespace qs::text::jinja
