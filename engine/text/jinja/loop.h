#pragma once

#include "text/jinja/value.h"

namespace qs::text::jinja {

/// The `loop` variable. Its condition runs only as items are needed, so it sees what the body has set.
class Loop {
public:
    using Condition = std::function<bool(const Value& item)>;
    using Recursion = std::function<Value(const Value& items)>;

    Loop(ListPointer source, int level, Condition condition, Recursion recursion);

    /// Moves to the next item; null at the end.
    const Value* advance();
    size_t length();
    const ListPointer& source() const { return source_; }
    size_t unread() const { return source_->size() - scanned_; }
    /// `loop(items)`.
    Value recurse(const Arguments& arguments) const;

    /// `loop.name`; `self` holds the loop.
    static Value attribute(const Value& self, const Text& name);

private:
    const Value* item(size_t index);
    Value cycle(const Arguments& arguments) const;
    bool changed(const Arguments& arguments);

    ListPointer source_;
    int level_;
    Condition condition_;
    Recursion recursion_;
    std::vector<uint32_t> accepted_;
    size_t scanned_ = 0;
    size_t visited_ = 0;
    Value lastSeen_;  ///< As text, so that the loop can never hold itself.
    Reservation memory_;
};

}  // namespace qs::text::jinja
