#include "ask/event_stream.h"

#include <utility>

#include "base/utf8.h"

namespace qs::ask {

void EventStream::push(std::string_view bytes) {
    for (const char byte : bytes) {
        const bool endsPair = std::exchange(afterReturn_, byte == '\r') && byte == '\n';
        if (byte != '\r' && byte != '\n') {
            line_ += byte;
        } else if (!endsPair) {
            endLine();
        }
    }
}

void EventStream::finish() {
    endLine();
    endLine();
}

void EventStream::endLine() {
    constexpr std::string_view field = "data:";
    std::string_view line = withoutByteOrderMark(line_);
    if (line.empty() && !data_.empty()) onEvent_(std::exchange(data_, {}));
    if (line.starts_with(field)) {
        line.remove_prefix(field.size());
        data_.append(data_.empty() ? "" : "\n").append(line.substr(line.starts_with(' ') ? 1 : 0));
    }
    line_.clear();
}

}  // namespace qs::ask
