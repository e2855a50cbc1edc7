#pragma once

#include <md4c.h>

#include <optional>
#include <string_view>

namespace qs::ui {

/// md4c's callbacks as virtual functions, with our dialect: GitHub's, and no HTML.
class Md4cReader {
public:
    virtual ~Md4cReader() = default;
    void read(std::string_view source);

protected:
    virtual void enterBlock(MD_BLOCKTYPE, const void*) {}
    virtual void leaveBlock(MD_BLOCKTYPE) {}
    virtual void enterSpan(MD_SPANTYPE, const void*) {}
    virtual void leaveSpan() {}
    virtual void addText(MD_TEXTTYPE type, std::string_view text) = 0;

    std::string_view source() const { return source_; }
    /// Empty for text that md4c made up, such as a line's end.
    std::optional<size_t> placeOf(std::string_view text) const;

private:
    std::string_view source_;
};

}  // namespace qs::ui
