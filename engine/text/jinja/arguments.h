#pragma once

#include <array>
#include <span>

#include "text/jinja/value.h"

namespace qs::text::jinja {

/// What a call gave for one parameter of a built-in, if anything.
class Parameter {
public:
    Parameter(const Value* value = nullptr) : value_(value) {}

    bool passed() const { return value_ != nullptr; }
    /// Passed, and not None.
    bool given() const { return value_ && !value_->isNone(); }
    const Value& operator*() const { return *value_; }
    const Value* operator->() const { return value_; }

    bool flag() const { return value_ && value_->truthy(); }
    int64_t integerOr(int64_t fallback) const { return given() ? value_->integer() : fallback; }
    Text textOr(std::string_view fallback) const { return given() ? value_->text() : Text(fallback); }
    Value valueOr(const Value& fallback) const { return value_ ? *value_ : fallback; }

private:
    const Value* value_;
};

/// The arguments of one call.
class Arguments {
public:
    explicit Arguments(Text callee) : callee_(std::move(callee)) {}

    void add(Value value);
    void add(const Text& name, Value value);

    std::string_view callee() const { return callee_.view().substr(0, maxNameBytes); }
    std::span<const Value> positional() const;
    std::span<const Dict::Entry> named() const;
    const Value* find(const Value& name) const { return named_ ? named_->find(name) : nullptr; }
    /// For passing on to `callee`: the arguments after the first `skipped` positional ones.
    Arguments rest(const Text& callee, size_t skipped) const;

    /// Matches the arguments to the parameters `names`, of which the first `required` must be passed.
    template <size_t required = 0, class... Names>
    std::array<Parameter, sizeof...(Names)> bind(const Names&... names) const {
        std::array<Parameter, sizeof...(Names)> parameters;
        match({names...}, required, parameters);
        return parameters;
    }
    void requireNone() const { match({}, 0, {}); }

    [[noreturn]] void throwTooMany(size_t most) const;
    [[noreturn]] void throwUnexpected(const Value& name) const;

private:
    void match(std::initializer_list<std::string_view> names, size_t required,
               std::span<Parameter> out) const;

    Text callee_;
    std::shared_ptr<List> positional_;
    std::unique_ptr<Dict> named_;
};

/// A row in a table of filters, tests or methods.
template <class Result, class Subject = Value>
struct Builtin {
    std::string_view name;
    Result (*apply)(const Subject& subject, const Arguments& arguments);
};

/// Null if no row has that name.
template <class Row, size_t size>
const Row* findBuiltin(const Row (&table)[size], std::string_view name) {
    Budget::spendSteps(1);
    for (const Row& row : table) {
        if (row.name == name) return &row;
    }
    return nullptr;
}

}  // namespace qs::text::jinja
