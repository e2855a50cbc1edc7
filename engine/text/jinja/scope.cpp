#include "text/jinja/scope.h"

namespace qs::text::jinja {

Scope& Scope::Handle::get() const {
    const std::shared_ptr<Scope*> scope = scope_.lock();
    if (!scope)
        throw Error("Using a macro or a loop after the block that made it has ended is not supported.");
    return **scope;
}

size_t Scope::position(std::string_view name) const {
    size_t index = 0;
    while (index < variables_.size() && variables_[index].first != name) ++index;
    Budget::spendBytes((index + 1) * (4 + name.size() / 8));
    return index;
}

void Scope::set(std::string_view name, Value value) {
    Budget::spendSteps(1);
    const size_t index = position(name);
    if (index < variables_.size()) {
        variables_[index].second = std::move(value);
    } else {
        if (variables_.empty()) variables_.reserve(4);
        variables_.emplace_back(name, std::move(value));
    }
}

const Value* Scope::find(std::string_view name) const {
    for (const Scope* scope = this; scope; scope = scope->parent_) {
        const size_t index = scope->position(name);
        if (index < scope->variables_.size()) return &scope->variables_[index].second;
    }
    return nullptr;
}

Scope::Handle Scope::handle() {
    if (!self_) self_ = std::make_shared<Scope*>(this);
    Handle handle;
    handle.scope_ = self_;
    return handle;
}

}  // namespace qs::text::jinja
