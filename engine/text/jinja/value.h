#pragma once

#include <concepts>
#include <functional>
#include <optional>
#include <unordered_map>
#include <variant>

#include "base/error.h"
#include "text/jinja/budget.h"
#include "text/jinja/text.h"

namespace qs::text::jinja {

class Arguments;
class Dict;
class List;
class Loop;
struct Function;
struct Namespace;
using DictPointer = std::shared_ptr<const Dict>;
using ListPointer = std::shared_ptr<const List>;

struct None {};

/// Prints and iterates as nothing, and fails in any other use.
struct Undefined {
    Text name;
    const char* ownerType = nullptr;  ///< Set if it is a missing attribute or item.
    bool forbidden = false;           ///< A method that would change its owner.
};

/// A Python value. Only namespaces can change, and the render owns those, so values form no cycles.
class Value {
public:
    Value();
    Value(const Value& other);
    Value(Value&& other) noexcept;
    Value& operator=(Value other) noexcept;
    ~Value();

    Value(Undefined undefined);
    Value(None none);
    template <std::integral Integer>
    Value(Integer number) : data_(std::conditional_t<std::same_as<Integer, bool>, bool, int64_t>(number)) {}
    Value(double number);
    Value(Text text);
    Value(std::shared_ptr<List> list);
    Value(std::shared_ptr<Dict> dict);
    Value(std::shared_ptr<Loop> loop);
    Value(Function function);
    Value(Namespace* space);

    bool isUndefined() const { return std::holds_alternative<Undefined>(data_); }
    bool isNone() const { return std::holds_alternative<None>(data_); }
    bool isBool() const { return std::holds_alternative<bool>(data_); }
    /// As in Python, a bool is an integer too.
    bool isInteger() const { return isBool() || std::holds_alternative<int64_t>(data_); }
    bool isFloat() const { return std::holds_alternative<double>(data_); }
    bool isNumber() const { return isInteger() || isFloat(); }

    /// Null if the value is of another type.
    const Text* ifText() const { return std::get_if<Text>(&data_); }
    const List* ifList() const;
    const Dict* ifDict() const;
    Loop* ifLoop() const;
    const Function* ifFunction() const;
    Namespace* ifNamespace() const;

    /// These throw if the value is of another type.
    int64_t integer() const;
    double number() const;
    const Text& text() const;
    const Dict& dict() const;
    void requireDefined() const;

    const char* typeName() const;
    bool truthy() const;
    size_t length() const;
    /// How many containers deep it is.
    int depth() const;
    bool isIterable() const;
    /// What a `for` would visit. This uses a generator up; putBack() restores the last `count` items.
    ListPointer items() const;
    void putBack(size_t count) const;

    bool operator==(const Value& other) const;
    bool isSameObject(const Value& other) const;
    size_t hash() const;

private:
    [[noreturn]] void throwExpected(const char* type) const;
    const void* address() const;

    std::variant<Undefined, None, bool, int64_t, double, Text, ListPointer, DictPointer,
                 std::shared_ptr<Loop>, std::shared_ptr<const Function>, Namespace*>
        data_;
};

/// Any of Python's ordered collections.
class List {
public:
    /// A View is the keys, values or items of a dict. Generators are filled at once but read only once.
    enum class Kind { List, Tuple, Range, View, Generator };

    static std::shared_ptr<List> make(Kind kind = Kind::List);
    static std::shared_ptr<List> tuple(std::initializer_list<Value> values);
    /// For a collection that has not yet become a Value.
    void add(Value value);
    void addAll(const List& other);

    Kind kind() const { return kind_; }
    bool isIndexable() const { return kind_ != Kind::View && kind_ != Kind::Generator; }
    size_t size() const { return values_.size(); }
    bool empty() const { return values_.empty(); }
    const Value& operator[](size_t index) const { return values_[index]; }
    auto begin() const { return values_.begin(); }
    auto end() const { return values_.end(); }

private:
    friend class Value;
    std::vector<Value> values_;
    Kind kind_ = Kind::List;
    int depth_ = 1;
    mutable size_t consumed_ = 0;
    Reservation memory_;
};

/// Keeps its entries in the order that they were added.
class Dict {
public:
    using Entry = std::pair<Value, Value>;

    Dict();
    void set(Value key, Value value);
    const Value* find(const Value& key) const;
    const std::vector<Entry>& entries() const { return entries_; }
    /// The entries as (key, value) tuples.
    std::shared_ptr<List> pairs(List::Kind kind) const;

private:
    friend class Value;
    std::optional<size_t> position(const Value& key) const;

    std::vector<Entry> entries_;
    std::unordered_multimap<size_t, size_t> positionsByHash_;  ///< Empty while the dict is small.
    int depth_ = 1;
    Reservation memory_;
};

struct Namespace {
    Dict attributes;
};

/// A macro, a global function or a bound method.
struct Function {
    Text name;
    std::function<Value(const Arguments&)> call;
    int depth = 1;  ///< One more than that of the values that `call` holds.
};

}  // namespace qs::text::jinja
