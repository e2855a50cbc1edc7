#include "text/jinja/text.h"

#include <algorithm>

#include "base/error.h"
#include "base/units.h"
#include "text/jinja/budget.h"

namespace qs::text::jinja {

/// Only ever appended to. Once a Text points into it, it no longer grows past its capacity.
struct TextBuffer {
    std::string bytes;
    std::string marks;  ///< `userMark` for each of the user's bytes; may end before `bytes` does.
    size_t capacity = 0;
    Reservation memory;
};

namespace {

constexpr char userMark = 1;
constexpr char templateMark = 0;

void requireFit(bool fits) {
    if (!fits) throw Error("A string or the output grows beyond {}.", formatBytes(maxTextBytes));
}

}  // namespace

Text::Text(std::string_view bytes, bool fromUser) {
    TextBuilder builder;
    builder.append(bytes, fromUser);
    *this = builder.finish();
}

size_t Text::offset() const {
    return view_.data() - buffer_->bytes.data();
}

bool Text::fromUser(size_t at) const {
    at += offset();
    return at < buffer_->marks.size() && buffer_->marks[at] == userMark;
}

Text Text::slice(size_t begin, size_t end) const {
    Text part = *this;
    part.view_ = view_.substr(begin, end - begin);
    return part;
}

Text Text::asMarkup(bool markup) const {
    Text copy = *this;
    copy.markup_ = markup;
    return copy;
}

MarkedText Text::marked() const {
    MarkedText result{std::string(view_)};
    if (empty() || offset() >= buffer_->marks.size()) return result;
    const std::string_view marks = std::string_view(buffer_->marks).substr(offset(), size());
    for (size_t begin = marks.find(userMark); begin != std::string_view::npos;) {
        const size_t end = std::min(marks.find(templateMark, begin), marks.size());
        result.userRanges.push_back({begin, end});
        begin = marks.find(userMark, end);
    }
    return result;
}

Text operator+(const Text& left, const Text& right) {
    if (left.empty() || right.empty()) return (left.empty() ? right : left).asMarkup(false);
    const TextBuffer& buffer = *left.buffer_;
    const bool extends = buffer.memory.belongsToRender() &&
                         left.offset() + left.size() == buffer.bytes.size() &&
                         right.size() <= buffer.capacity - buffer.bytes.size();
    TextBuilder builder;
    if (extends) {
        builder.buffer_ = left.buffer_;
    } else {
        const size_t total = left.size() + right.size();
        builder.makeRoom(std::max(total, std::min(total + total / 2, maxTextBytes)));
        builder.append(left);
    }
    builder.append(right);
    return builder.finish().from(extends ? left.offset() : 0);
}

void TextBuilder::makeRoom(size_t extra) {
    if (!buffer_) {
        Budget::spendSteps(2);
        buffer_ = std::make_shared<TextBuffer>();
        buffer_->memory.grow(sizeof(TextBuffer));
    }
    TextBuffer& buffer = *buffer_;
    requireFit(extra <= maxTextBytes - buffer.bytes.size());
    const size_t needed = buffer.bytes.size() + extra;
    if (needed <= buffer.capacity) return;
    const size_t capacity = std::clamp(2 * buffer.capacity, needed, maxTextBytes);
    buffer.memory.grow(2 * (capacity - buffer.capacity));
    buffer.bytes.reserve(capacity);
    buffer.capacity = capacity;
}

void TextBuilder::append(std::string_view bytes, bool fromUser) {
    if (bytes.empty()) return;
    makeRoom(bytes.size());
    Budget::spendScan(4);
    Budget::spendBytes(bytes.size());
    if (fromUser) {
        buffer_->marks.resize(buffer_->bytes.size(), templateMark);
        buffer_->marks.append(bytes.size(), userMark);
    }
    buffer_->bytes.append(bytes);
}

void TextBuilder::append(const Text& text, size_t begin, size_t end) {
    if (begin == end) return;
    append(text.view().substr(begin, end - begin));
    const std::string& marks = text.buffer_->marks;
    if (text.offset() + begin >= marks.size()) return;
    buffer_->marks.resize(buffer_->bytes.size() - (end - begin), templateMark);
    buffer_->marks.append(marks, text.offset() + begin, end - begin);
}

void TextBuilder::repeat(const Text& text, int64_t times) {
    if (text.empty() || times <= 0) return;
    requireFit(static_cast<uint64_t>(times) <= maxTextBytes / text.size());
    makeRoom(text.size() * times);
    while (times-- > 0) append(text);
}

Text TextBuilder::finish() {
    Text text;
    if (buffer_) text.view_ = buffer_->bytes;
    text.buffer_ = std::move(buffer_);
    return text;
}

}  // namespace qs::text::jinja
