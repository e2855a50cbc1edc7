#include <algorithm>

#include "text/jinja/access.h"
#include "text/jinja/builtins.h"
#include "text/jinja/operators.h"
#include "text/jinja/print.h"
#include "text/jinja/strings.h"
#include "text/jinja/unicode.h"

namespace qs::text::jinja {
namespace {

using Kind = List::Kind;

ListPointer splitNames(const Text& text, std::string_view separator) {
    const Value at = Text(separator);
    return split(text, Side::Left, &at, -1);
}

/// A filter's `attribute` argument, such as "function.name" or "parts.0".
class Path {
public:
    explicit Path(Parameter attribute) {
        if (!attribute.given()) return;
        const ListPointer parts =
            attribute->ifText() ? splitNames(attribute->text(), ".") : List::tuple({*attribute});
        for (const Value& part : *parts) {
            const std::string_view name = part.ifText() ? part.text().view() : "";
            const bool numeric =
                !name.empty() && name.size() < 10 && name.find_first_not_of("0123456789") == notFound;
            keys_->add(numeric ? std::stoi(std::string(name)) : part);
        }
    }

    Value follow(Value item, Parameter fallback = {}) const {
        Budget::spendSteps(1 + keys_->size());
        for (const Value& key : *keys_) {
            item = getItem(item, key);
            if (item.isUndefined() && fallback.given()) item = *fallback;
        }
        return item;
    }

    /// What the item is compared by.
    Value key(const Value& item, bool caseSensitive) const {
        const Value found = follow(item);
        return found.ifText() && !caseSensitive ? changeCase(found.text(), Case::Lower) : found;
    }

private:
    std::shared_ptr<List> keys_ = List::make();
};

Value length(const Value& value, const Arguments& arguments) {
    arguments.requireNone();
    return value.length();
}

Value toList(const Value& value, const Arguments& arguments) {
    arguments.requireNone();
    const auto list = List::make();
    list->addAll(*value.items());
    return list;
}

Value first(const Value& value, const Arguments& arguments) {
    arguments.requireNone();
    if (value.ifText()) return getItem(value, 0);
    const ListPointer items = value.items();
    if (items->empty()) return Undefined{Text(arguments.callee()), value.typeName()};
    value.putBack(items->size() - 1);
    return (*items)[0];
}

Value last(const Value& value, const Arguments& arguments) {
    arguments.requireNone();
    if (value.ifText()) return getItem(value, -1);
    if (value.length() == 0) return Undefined{Text(arguments.callee()), value.typeName()};
    return (*value.items())[value.length() - 1];
}

Value reverse(const Value& value, const Arguments& arguments) {
    arguments.requireNone();
    if (value.ifText()) return getSlice(value, None{}, None{}, -1);
    const bool fromGenerator = value.ifList() && value.ifList()->kind() == Kind::Generator;
    const ListPointer items = value.items();
    const auto result = List::make(fromGenerator ? Kind::List : Kind::Generator);
    for (size_t index = items->size(); index-- > 0;) result->add((*items)[index]);
    return result;
}

Value items(const Value& value, const Arguments& arguments) {
    arguments.requireNone();
    return value.isUndefined() ? List::make(Kind::Generator) : value.dict().pairs(Kind::Generator);
}

Value join(const Value& value, const Arguments& arguments) {
    const auto [between, attribute] = arguments.bind("d", "attribute");
    const Text separator = toText(between.valueOr(Text()));
    const Path path(attribute);
    const ListPointer parts = value.items();
    TextBuilder out;
    for (size_t index = 0; index < parts->size(); ++index) {
        if (index > 0) out.append(separator);
        out.append(toText(path.follow((*parts)[index])));
    }
    return out.finish();
}

Value sum(const Value& value, const Arguments& arguments) {
    const auto [attribute, start] = arguments.bind("attribute", "start");
    const Path path(attribute);
    const ListPointer terms = value.items();
    Value total = start.valueOr(0);
    for (const Value& term : *terms) total = operate(Operator::Add, total, path.follow(term));
    return total;
}

template <Operator better>
Value extreme(const Value& value, const Arguments& arguments) {
    const auto [caseSensitive, attribute] = arguments.bind("case_sensitive", "attribute");
    const Path path(attribute);
    const ListPointer candidates = value.items();
    Value best = Undefined{Text(arguments.callee()), value.typeName()};
    Value bestKey;
    for (size_t index = 0; index < candidates->size(); ++index) {
        const Value key = path.key((*candidates)[index], caseSensitive.flag());
        if (index > 0 && !operate(better, key, bestKey).truthy()) continue;
        best = (*candidates)[index];
        bestKey = key;
    }
    return best;
}

Value sort(const Value& value, const Arguments& arguments) {
    const auto [descending, caseSensitive, attribute] =
        arguments.bind("reverse", "case_sensitive", "attribute");
    const bool named = attribute.given() && attribute->ifText();
    const ListPointer names =
        named ? splitNames(attribute->text(), ",") : List::tuple({attribute.valueOr(None{})});
    std::vector<Path> paths;
    for (const Value& name : *names) paths.emplace_back(&name);
    const ListPointer unsorted = value.items();
    const auto keys = List::make();
    for (const Value& item : *unsorted) {
        const auto key = List::make();
        for (const Path& path : paths) key->add(path.key(item, caseSensitive.flag()));
        keys->add(key);
    }
    return sorted(*unsorted, *keys, descending.flag());
}

Value dictSort(const Value& value, const Arguments& arguments) {
    const auto [caseSensitive, by, descending] = arguments.bind("case_sensitive", "by", "reverse");
    const Text half = by.textOr("key");
    if (half.view() != "key" && half.view() != "value")
        throw Error("'dictsort' sorts only by key or by value.");
    const Value position = half.view() == "key" ? 0 : 1;
    const Path path(&position);
    const ListPointer pairs = value.dict().pairs(Kind::List);
    const auto keys = List::make();
    for (const Value& pair : *pairs) keys->add(path.key(pair, caseSensitive.flag()));
    return sorted(*pairs, *keys, descending.flag());
}

Value unique(const Value& value, const Arguments& arguments) {
    const auto [caseSensitive, attribute] = arguments.bind("case_sensitive", "attribute");
    const Path path(attribute);
    const ListPointer all = value.items();
    const auto result = List::make(Kind::Generator);
    Dict seen;
    for (const Value& item : *all) {
        seen.set(path.key(item, caseSensitive.flag()), None{});
        if (seen.entries().size() > result->size()) result->add(item);
    }
    return result;
}

Value batch(const Value& value, const Arguments& arguments) {
    const auto [count, fill] = arguments.bind<1>("linecount", "fill_with");
    if (count->integer() < 1) throw Error("'batch' needs a size of at least 1.");
    const auto size = static_cast<size_t>(count->integer());
    const ListPointer all = value.items();
    const auto batches = List::make(Kind::Generator);
    for (size_t next = 0; next < all->size();) {
        const auto row = List::make();
        while (row->size() < size && next < all->size()) row->add((*all)[next++]);
        while (row->size() < size && fill.given()) row->add(*fill);
        batches->add(row);
    }
    return batches;
}

/// `map` and the selecting filters take None, like anything false, as an empty collection.
ListPointer itemsIfAny(const Value& value) {
    return value.truthy() ? value.items() : List::make();
}

Value map(const Value& value, const Arguments& arguments) {
    const ListPointer all = itemsIfAny(value);
    const auto result = List::make(Kind::Generator);
    if (arguments.positional().empty()) {
        const auto [attribute, fallback] = arguments.bind<1>("attribute", "default");
        const Path path(attribute);
        for (const Value& item : *all) result->add(path.follow(item, fallback));
        return result;
    }
    // `map('map', 'map', ...)` recurses once for each argument.
    thread_local int depth = 0;
    const DepthGuard guard(depth, maxSyntaxDepth);
    const Arguments forwarded = arguments.rest(arguments.positional()[0].text(), 1);
    for (const Value& item : *all) result->add(applyFilter(item, forwarded));
    return result;
}

template <bool keep, bool byAttribute>
Value select(const Value& value, const Arguments& arguments) {
    const std::span<const Value> given = arguments.positional();
    if (byAttribute && given.empty())
        throw Error("'{}' needs the argument '{}'.", arguments.callee(), "attribute");
    const Path path(byAttribute ? given.data() : nullptr);
    const size_t testAt = byAttribute ? 1 : 0;
    std::optional<Arguments> test;
    if (given.size() > testAt) test = arguments.rest(given[testAt].text(), testAt + 1);
    const ListPointer all = itemsIfAny(value);
    const auto result = List::make(Kind::Generator);
    for (const Value& item : *all) {
        const Value subject = path.follow(item);
        if ((test ? applyTest(subject, *test) : subject.truthy()) == keep) result->add(item);
    }
    return result;
}

constexpr Builtin<Value> collectionFilters[] = {
    {"batch", batch},
    {"count", length},
    {"dictsort", dictSort},
    {"first", first},
    {"items", items},
    {"join", join},
    {"last", last},
    {"length", length},
    {"list", toList},
    {"map", map},
    {"max", extreme<Operator::Greater>},
    {"min", extreme<Operator::Less>},
    {"reject", select<false, false>},
    {"rejectattr", select<false, true>},
    {"reverse", reverse},
    {"select", select<true, false>},
    {"selectattr", select<true, true>},
    {"sort", sort},
    {"sum", sum},
    {"unique", unique},
};

}  // namespace

const Builtin<Value>* findCollectionFilter(std::string_view name) {
    return findBuiltin(collectionFilters, name);
}

}  // namespace qs::text::jinja
