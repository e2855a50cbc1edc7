#include "text/jinja/arguments.h"

#include <algorithm>

namespace qs::text::jinja {

void Arguments::add(Value value) {
    if (!positional_) positional_ = List::make();
    positional_->add(std::move(value));
}

void Arguments::add(const Text& name, Value value) {
    if (find(name)) throwUnexpected(name);
    if (!named_) named_ = std::make_unique<Dict>();
    named_->set(name, std::move(value));
}

std::span<const Value> Arguments::positional() const {
    if (!positional_) return {};
    return {positional_->begin(), positional_->end()};
}

std::span<const Dict::Entry> Arguments::named() const {
    if (!named_) return {};
    return named_->entries();
}

Arguments Arguments::rest(const Text& callee, size_t skipped) const {
    Arguments result(callee);
    for (const Value& value : positional().subspan(skipped)) result.add(value);
    for (const auto& [name, value] : named()) result.add(name.text(), value);
    return result;
}

void Arguments::throwTooMany(size_t most) const {
    throw Error("'{}' got too many arguments; it takes at most {}.", callee(), most);
}

void Arguments::throwUnexpected(const Value& name) const {
    throw Error("'{}' got an unknown or repeated argument '{}'.", callee(),
                name.text().view().substr(0, maxNameBytes));
}

void Arguments::match(std::initializer_list<std::string_view> names, size_t required,
                      std::span<Parameter> out) const {
    if (positional().size() > names.size()) throwTooMany(names.size());
    for (size_t index = 0; index < positional().size(); ++index) out[index] = &positional()[index];
    for (const auto& [name, value] : named()) {
        const size_t index = std::find(names.begin(), names.end(), name.text().view()) - names.begin();
        if (index == names.size() || out[index].passed()) throwUnexpected(name);
        out[index] = &value;
    }
    for (size_t index = 0; index < required; ++index) {
        if (!out[index].passed())
            throw Error("'{}' needs the argument '{}'.", callee(), names.begin()[index]);
    }
}

}  // namespace qs::text::jinja
