#include <fmt/format.h>

#include <array>

#include "base/utf8.h"
#include "cli/command.h"
#include "cli/terminal.h"
#include "gguf/file.h"
#include "text/tokenizer.h"

namespace qs::cli {
namespace {

/// Stops just past the tokenizer's limit, which it then reports.
std::string readInput() {
    std::string input;
    std::array<char, 65536> buffer;
    while (input.size() <= text::maxTextBytes) {
        const size_t count = std::fread(buffer.data(), 1, buffer.size(), stdin);
        if (count == 0) break;
        input.append(buffer.data(), count);
    }
    if (std::ferror(stdin) != 0) throw Error("Cannot read the text from standard input.");
    return input;
}

/// On one line, with the bytes of partial characters in hexadecimal.
std::string quoted(std::string_view piece) {
    std::string shown = "\"";
    while (!piece.empty()) {
        const Character character = firstCharacter(piece);
        const size_t escape = std::string_view("\n\r\t\"\\").find(piece[0]);
        if (escape != std::string_view::npos) {
            shown += {'\\', "nrt\"\\"[escape]};
        } else if (character.valid) {
            shown += piece.substr(0, character.length);
        } else {
            shown += fmt::format("\\x{:02x}", static_cast<uint8_t>(piece[0]));
        }
        piece.remove_prefix(character.valid ? character.length : 1);
    }
    return printable(shown + '"');
}

class Tokenize : public Command {
public:
    std::vector<Argument> arguments() override {
        return {{"FILE", &file_, "The model whose tokenizer is used", true},
                {"--bos", &addBos_, "Begin with the BOS token"},
                {"--special", &parseControl_, "Recognise control tokens, such as <|im_end|>, in the text"},
                {"--pre", &preTokenizer_, "Use this pre-tokenizer instead of the file's"}};
    }

    void run() override {
        const text::Tokenizer tokenizer = load();
        const std::optional<text::Token> bos = tokenizer.bos();
        if (addBos_ && !bos) throw Error("This model has no BOS token. Leave out --bos.");
        const std::string input = readInput();
        if (input.starts_with(byteOrderMark)) {
            fmt::print(stderr, "{}\n",
                       message("The text begins with a byte order mark, which is tokenized too."));
        }
        std::vector<text::Token> ids = tokenizer.encode(input, parseControl_);
        if (addBos_ && bos && (ids.empty() || ids[0] != *bos)) ids.insert(ids.begin(), *bos);

        if (json) return fmt::print("[{}]\n", fmt::join(ids, ","));
        const size_t width = std::to_string(tokenizer.size() - 1).size();
        for (const text::Token id : ids) {
            fmt::print("{:>{}}  {}{}\n", id, width, quoted(tokenizer.piece(id)),
                       tokenizer.isControl(id) ? "  " + message("(control)") : "");
        }
    }

private:
    text::Tokenizer load() const {
        try {
            return text::Tokenizer(gguf::File::open(file_)->metadata(), preTokenizer_);
        } catch (const text::UnknownPreTokenizer& error) {
            throw Error("{} --pre takes: {}.", error.what(),
                        fmt::to_string(fmt::join(text::preTokenizerNames(), ", ")));
        }
    }

    std::string file_;
    std::string preTokenizer_;
    bool addBos_ = false;
    bool parseControl_ = false;
};

const Registration<Tokenize> registration("tokenize", "Turn the text on standard input into token ids");

}  // namespace
}  // namespace qs::cli
