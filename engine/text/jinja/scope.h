#pragma once

#include "text/jinja/value.h"

namespace qs::text::jinja {

/// The variables of a template, a macro call or one pass of a loop. Lives on the stack.
class Scope {
public:
    /// Refers to a scope without keeping it alive, so that a scope and its macros form no cycle.
    class Handle {
    public:
        /// Throws if the scope has ended.
        Scope& get() const;

    private:
        friend class Scope;
        std::weak_ptr<Scope*> scope_;
    };

    explicit Scope(const Scope* parent) : parent_(parent) {}
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

    /// `name` must outlive the scope.
    void set(std::string_view name, Value value);
    const Value* find(std::string_view name) const;
    Handle handle();

private:
    size_t position(std::string_view name) const;

    const Scope* parent_;
    std::vector<std::pair<std::string_view, Value>> variables_;
    std::shared_ptr<Scope*> self_;
};

}  // namespace qs::text::jinja
