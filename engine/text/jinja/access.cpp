#include "text/jinja/access.h"

#include <algorithm>

#include "text/jinja/builtins.h"
#include "text/jinja/loop.h"
#include "text/jinja/print.h"
#include "text/jinja/unicode.h"

namespace qs::text::jinja {
namespace {

std::optional<Value> findItem(const Value& owner, const Value& key) {
    if (const Dict* dict = owner.ifDict()) {
        const bool hashable = !key.ifDict() && (!key.ifList() || key.ifList()->kind() == List::Kind::Tuple);
        const Value* found = hashable ? dict->find(key) : nullptr;
        if (found) return *found;
    }
    if (!key.isInteger()) return std::nullopt;
    const int64_t index = key.integer();
    if (const List* list = owner.ifList(); list && list->isIndexable()) {
        const auto size = static_cast<int64_t>(list->size());
        if (index >= -size && index < size) return (*list)[index < 0 ? index + size : index];
    }
    if (const Text* text = owner.ifText()) {
        const size_t begin = characterOffset(text->view(), index);
        const size_t end =
            index == -1 || index == INT64_MAX ? text->size() : characterOffset(text->view(), index + 1);
        if (begin < end) return text->slice(begin, end);
    }
    return std::nullopt;
}

template <class Visit>
void forEachInSlice(int64_t size, const Value& start, const Value& stop, int64_t step, Visit&& visit) {
    const int64_t lowest = step > 0 ? 0 : -1;
    const int64_t highest = lowest + size;
    const auto bound = [&](const Value& value, int64_t absent) {
        if (value.isNone()) return absent;
        return std::clamp(value.integer() + (value.integer() < 0 ? size : 0), lowest, highest);
    };
    const int64_t end = bound(stop, step > 0 ? highest : lowest);
    step = std::clamp(step, -size - 1, size + 1);
    for (int64_t at = bound(start, step > 0 ? lowest : highest); step > 0 ? at < end : at > end; at += step) {
        visit(at);
    }
}

Text sliceText(const Text& text, const Value& start, const Value& stop, int64_t step) {
    const std::string_view view = text.view();
    if (step == 1) {
        const size_t begin = start.isNone() ? 0 : characterOffset(view, start.integer());
        const size_t end = stop.isNone() ? view.size() : characterOffset(view, stop.integer());
        return text.slice(begin, std::max(begin, end));
    }
    std::vector<uint32_t> starts = {0};
    forEachCharacter(view, [&](const Character& character) { starts.push_back(character.end); });
    TextBuilder out;
    forEachInSlice(static_cast<int64_t>(starts.size()) - 1, start, stop, step,
                   [&](int64_t at) { out.append(text, starts[at], starts[at + 1]); });
    return out.finish().asMarkup(text.isMarkup());
}

}  // namespace

std::optional<Value> findAttribute(const Value& owner, const Text& name) {
    owner.requireDefined();
    if (owner.ifLoop()) return Loop::attribute(owner, name);
    const Namespace* space = owner.ifNamespace();
    if (!space) return findMethod(owner, name);
    // The sandbox hides names that start with an underscore.
    const Value* found = name.view().starts_with('_') ? nullptr : space->attributes.find(name);
    if (!found) return std::nullopt;
    return *found;
}

Value getAttribute(const Value& owner, const Text& name) {
    std::optional<Value> found = findAttribute(owner, name);
    if (!found) found = findItem(owner, name);
    return found ? std::move(*found) : Undefined{name, owner.typeName()};
}

Value getItem(const Value& owner, const Value& key) {
    owner.requireDefined();
    std::optional<Value> found = findItem(owner, key);
    if (!found && key.ifText()) found = findAttribute(owner, key.text());
    if (found) return std::move(*found);
    return Undefined{key.ifText() || key.isNumber() ? toText(key) : Text(key.typeName()), owner.typeName()};
}

Value getSlice(const Value& owner, const Value& start, const Value& stop, const Value& step) {
    owner.requireDefined();
    const int64_t stride = step.isNone() ? 1 : step.integer();
    if (stride == 0) throw Error("A slice cannot have a step of zero.");
    if (const Text* text = owner.ifText()) return sliceText(*text, start, stop, stride);
    const List* list = owner.ifList();
    if (!list || !list->isIndexable()) throw Error("A value of type {} cannot be sliced.", owner.typeName());
    const auto part = List::make(list->kind());
    forEachInSlice(static_cast<int64_t>(list->size()), start, stop, stride,
                   [&](int64_t at) { part->add((*list)[at]); });
    return part;
}

}  // namespace qs::text::jinja
