#pragma once

#include <memory>
#include <string_view>

#include "text/marked_text.h"

namespace qs::text::jinja {

struct TextBuffer;

/// An immutable UTF-8 string that knows, byte by byte, what came from the user. Copies and slices share
/// their storage.
class Text {
public:
    Text() = default;
    explicit Text(std::string_view bytes, bool fromUser = false);

    std::string_view view() const { return view_; }
    size_t size() const { return view_.size(); }
    bool empty() const { return view_.empty(); }
    bool fromUser(size_t offset) const;
    Text slice(size_t begin, size_t end) const;
    Text from(size_t begin) const { return slice(begin, size()); }
    MarkedText marked() const;

    /// Whether it went through `safe` or `escape`; Jinja HTML-escapes what is added to such a string.
    bool isMarkup() const { return markup_; }
    Text asMarkup(bool markup = true) const;

    /// Adding to the result again costs only the added bytes, so `ns.text = ns.text + more` is linear.
    friend Text operator+(const Text& left, const Text& right);

private:
    friend class TextBuilder;
    size_t offset() const;

    std::shared_ptr<TextBuffer> buffer_;
    std::string_view view_;
    bool markup_ = false;
};

class TextBuilder {
public:
    void append(std::string_view bytes, bool fromUser = false);
    void append(const Text& text) { append(text, 0, text.size()); }
    void append(const Text& text, size_t begin, size_t end);
    void repeat(const Text& text, int64_t times);
    /// Leaves the builder empty.
    Text finish();

private:
    friend Text operator+(const Text& left, const Text& right);
    void makeRoom(size_t extra);

    std::shared_ptr<TextBuffer> buffer_;
};

}  // namespace qs::text::jinja
