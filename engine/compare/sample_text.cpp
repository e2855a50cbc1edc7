#include "compare/sample_text.h"

#include "base/error.h"
#include "base/mapped_file.h"
#include "base/sha256.h"
#include "base/utf8.h"
#include "text/tokenizer.h"

namespace qs::compare {

std::string SampleText::publicHash() const {
    return isPrivate ? "" : sha256Of(content);
}

SampleText bundledText() {
    // The build puts resources/sample-text.txt there as one string.
    const char* content =
#include "sample_text.inc"
        ;
    return {message("Bundled text"), content};
}

SampleText readSampleText(const std::filesystem::path& path) {
    const std::string bytes = readFile(path, text::maxTextBytes);
    SampleText sample = {path.filename().string(), {}};
    sample.content.reserve(bytes.size());
    for (std::string_view rest = withoutByteOrderMark(bytes); !rest.empty();) {
        const Character character = firstCharacter(rest);
        if (!character.valid || character.code == 0) {
            throw Error(
                "{} is not UTF-8 text (see byte {}). It may be UTF-16 or an ANSI code page, as Windows "
                "programs write. Save it as UTF-8.",
                path.string(), bytes.size() - rest.size());
        }
        if (!rest.starts_with("\r\n"))
            sample.content += rest.front() == '\r' ? "\n" : rest.substr(0, character.length);
        rest.remove_prefix(character.length);
    }
    return sample;
}

}  // namespace qs::compare
