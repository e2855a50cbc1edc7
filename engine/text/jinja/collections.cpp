#include <algorithm>

#include "text/jinja/value.h"

namespace qs::text::jinja {
namespace {

/// Dicts up to this size are searched without hashing.
constexpr size_t smallDict = 8;

/// Comparing, printing and destroying a value all recurse, so its depth is limited when it is built.
int depthAround(const Value& value) {
    const int depth = value.depth() + 1;
    if (depth > maxValueDepth) throw Error("A list or dict nests more than {} levels deep.", maxValueDepth);
    return depth;
}

/// Includes the slack of a growing vector, and the function that only this slot may be keeping alive.
size_t slotBytes(const Value& value) {
    return 2 * sizeof(Value) + (value.ifFunction() || value.ifLoop() ? 4 * sizeof(Function) : 0);
}

void requireRoom(size_t size) {
    if (size >= maxListItems) throw Error("A list or dict grows beyond {} items.", maxListItems);
}

}  // namespace

std::shared_ptr<List> List::make(Kind kind) {
    Budget::spendSteps(2);
    auto list = std::make_shared<List>();
    list->kind_ = kind;
    list->memory_.grow(sizeof(List));
    return list;
}

std::shared_ptr<List> List::tuple(std::initializer_list<Value> values) {
    auto list = make(Kind::Tuple);
    for (const Value& value : values) list->add(value);
    return list;
}

void List::add(Value value) {
    requireRoom(size());
    Budget::spendSteps(2);
    memory_.grow(slotBytes(value));
    depth_ = std::max(depth_, depthAround(value));
    values_.push_back(std::move(value));
}

void List::addAll(const List& other) {
    for (const Value& value : other) add(value);
}

Dict::Dict() {
    Budget::spendSteps(2);
    memory_.grow(sizeof(Dict));
}

std::optional<size_t> Dict::position(const Value& key) const {
    if (positionsByHash_.empty()) {
        if (key.ifList() || key.ifDict()) key.hash();  // Refuses what cannot be a key.
        for (size_t index = 0; index < entries_.size(); ++index) {
            if (entries_[index].first == key) return index;
        }
        return std::nullopt;
    }
    const auto [first, last] = positionsByHash_.equal_range(key.hash());
    for (auto candidate = first; candidate != last; ++candidate) {
        if (entries_[candidate->second].first == key) return candidate->second;
    }
    return std::nullopt;
}

const Value* Dict::find(const Value& key) const {
    const std::optional<size_t> index = position(key);
    return index ? &entries_[*index].second : nullptr;
}

void Dict::set(Value key, Value value) {
    depth_ = std::max({depth_, depthAround(key), depthAround(value)});
    if (const std::optional<size_t> index = position(key)) {
        entries_[*index].second = std::move(value);
        return;
    }
    requireRoom(entries_.size());
    Budget::spendSteps(4);
    memory_.grow(slotBytes(key) + slotBytes(value));
    entries_.emplace_back(std::move(key), std::move(value));
    if (entries_.size() <= smallDict) return;
    for (size_t index = positionsByHash_.size(); index < entries_.size(); ++index) {
        positionsByHash_.emplace(entries_[index].first.hash(), index);
    }
}

std::shared_ptr<List> Dict::pairs(List::Kind kind) const {
    auto list = List::make(kind);
    for (const auto& [key, value] : entries_) list->add(List::tuple({key, value}));
    return list;
}

}  // namespace qs::text::jinja
