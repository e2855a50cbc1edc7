#include <algorithm>

#include "text/jinja/builtins.h"
#include "text/jinja/format.h"
#include "text/jinja/strings.h"
#include "text/jinja/unicode.h"

namespace qs::text::jinja {
namespace {

template <Case wanted>
Value cased(const Text& text, const Arguments& arguments) {
    arguments.requireNone();
    return changeCase(text, wanted);
}

template <Side side>
Value stripped(const Text& text, const Arguments& arguments) {
    return strip(text, side, arguments.bind("chars")[0]);
}

template <Side side>
Value padded(const Text& text, const Arguments& arguments) {
    const auto [width, fill] = arguments.bind<1>("width", "fillchar");
    return pad(text, side, width->integer(), fill.textOr(" "));
}

Value zeroFilled(const Text& text, const Arguments& arguments) {
    const int64_t width = std::max<int64_t>(arguments.bind<1>("width")[0]->integer(), 0);
    const int sign = text.view().starts_with('-') || text.view().starts_with('+') ? 1 : 0;
    return (text.slice(0, sign) + pad(text.from(sign), Side::Left, width - sign, Text("0")))
        .asMarkup(text.isMarkup());
}

template <Side start>
Value splitAt(const Text& text, const Arguments& arguments) {
    const auto [separator, limit] = arguments.bind("sep", "maxsplit");
    return split(text, start, separator, limit.integerOr(-1));
}

Value lines(const Text& text, const Arguments& arguments) {
    return splitLines(text, arguments.bind("keepends")[0].flag());
}

template <Side start>
Value partition(const Text& text, const Arguments& arguments) {
    const Parameter separator = arguments.bind<1>("sep")[0];
    const size_t size = separator->text().size();
    const ListPointer parts = split(text, start, separator, 1);
    if (parts->size() == 1) {
        const Text none = text.slice(0, 0);
        return start == Side::Left ? List::tuple({text, none, none}) : List::tuple({none, none, text});
    }
    const size_t at = (*parts)[0].text().size();
    return List::tuple({(*parts)[0], text.slice(at, at + size), (*parts)[1]});
}

/// The part that a search's `start` and `end` arguments select; empty if they cross.
std::optional<std::string_view> searchWindow(const Text& text, Parameter start, Parameter end) {
    const size_t begin = characterOffset(text.view(), start.integerOr(0));
    const size_t stop = end.given() ? characterOffset(text.view(), end->integer()) : text.size();
    const bool beyond =
        begin == text.size() && start.integerOr(0) > static_cast<int64_t>(countCharacters(text.view()));
    if (begin > stop || beyond) return std::nullopt;
    return text.view().substr(begin, stop - begin);
}

template <Side side>
bool hasAffix(std::string_view text, const Value& affix) {
    const std::string_view part = affix.text().view();
    Budget::spendSteps(1);
    Budget::spendBytes(part.size());
    return side == Side::Left ? text.starts_with(part) : text.ends_with(part);
}

template <Side side>
Value affixed(const Text& text, const Arguments& arguments) {
    const auto [affix, start, end] = arguments.bind<1>("affix", "start", "end");
    const std::optional<std::string_view> window = searchWindow(text, start, end);
    if (!window) return false;
    const List* choices = affix->ifList();
    if (!choices || choices->kind() != List::Kind::Tuple) return hasAffix<side>(*window, *affix);
    return std::any_of(choices->begin(), choices->end(),
                       [&](const Value& one) { return hasAffix<side>(*window, one); });
}

template <Side side>
Value withoutAffix(const Text& text, const Arguments& arguments) {
    const Value& affix = *arguments.bind<1>("affix")[0];
    const size_t size = hasAffix<side>(text.view(), affix) ? affix.text().size() : 0;
    return side == Side::Left ? text.from(size) : text.slice(0, text.size() - size);
}

template <Side side, bool required>
Value position(const Text& text, const Arguments& arguments) {
    const auto [part, start, end] = arguments.bind<1>("sub", "start", "end");
    const std::string_view wanted = part->text().view();
    if (const std::optional<std::string_view> window = searchWindow(text, start, end)) {
        const size_t at = side == Side::Left ? findFirst(*window, wanted) : findLast(*window, wanted);
        if (at != notFound)
            return countCharacters(text.view().substr(0, window->data() - text.view().data() + at));
    }
    if (required) throw Error("'{}' did not find what it was looking for.", arguments.callee());
    return -1;
}

Value occurrences(const Text& text, const Arguments& arguments) {
    const auto [part, start, end] = arguments.bind<1>("sub", "start", "end");
    const std::string_view wanted = part->text().view();
    const std::optional<std::string_view> window = searchWindow(text, start, end);
    if (!window) return 0;
    if (wanted.empty()) return countCharacters(*window) + 1;
    size_t count = 0;
    for (size_t at = 0; (at = findFirst(*window, wanted, at)) != notFound; at += wanted.size()) ++count;
    return count;
}

/// A method of markup escapes the strings that it puts in.
Text inserted(const Text& into, const Value& value) {
    return into.isMarkup() ? escapeHtml(value.text()) : value.text();
}

Value replaced(const Text& text, const Arguments& arguments) {
    const auto [old, replacement, limit] = arguments.bind<2>("old", "new", "count");
    return replace(text, old->text(), inserted(text, *replacement), limit.integerOr(-1))
        .asMarkup(text.isMarkup());
}

Value joined(const Text& separator, const Arguments& arguments) {
    const ListPointer items = arguments.bind<1>("iterable")[0]->items();
    TextBuilder out;
    for (size_t index = 0; index < items->size(); ++index) {
        Budget::spendSteps(1);
        if (index > 0) out.append(separator);
        out.append(inserted(separator, (*items)[index]));
    }
    return out.finish().asMarkup(separator.isMarkup());
}

Value formatted(const Text& pattern, const Arguments& arguments) {
    return formatBraces(pattern, arguments);
}

template <bool (*belongs)(int32_t)>
Value consistsOf(const Text& text, const Arguments& arguments) {
    arguments.requireNone();
    bool all = !text.empty();
    forEachCharacter(text.view(), [&](const Character& character) { all = all && belongs(character.code); });
    return all;
}

template <bool (*holds)(std::string_view)>
Value satisfies(const Text& text, const Arguments& arguments) {
    arguments.requireNone();
    return holds(text.view());
}

constexpr Builtin<Value, Text> textMethods[] = {
    {"capitalize", cased<Case::Capitalized>},
    {"center", padded<Side::Both>},
    {"count", occurrences},
    {"endswith", affixed<Side::Right>},
    {"find", position<Side::Left, false>},
    {"format", formatted},
    {"index", position<Side::Left, true>},
    {"isalnum", consistsOf<isAlphanumeric>},
    {"isalpha", consistsOf<isLetter>},
    {"isdecimal", consistsOf<isDigit>},
    {"isdigit", consistsOf<isDigit>},
    {"islower", satisfies<isAllLower>},
    {"isspace", consistsOf<isSpace>},
    {"isupper", satisfies<isAllUpper>},
    {"join", joined},
    {"ljust", padded<Side::Right>},
    {"lower", cased<Case::Lower>},
    {"lstrip", stripped<Side::Left>},
    {"partition", partition<Side::Left>},
    {"removeprefix", withoutAffix<Side::Left>},
    {"removesuffix", withoutAffix<Side::Right>},
    {"replace", replaced},
    {"rfind", position<Side::Right, false>},
    {"rindex", position<Side::Right, true>},
    {"rjust", padded<Side::Left>},
    {"rpartition", partition<Side::Right>},
    {"rsplit", splitAt<Side::Right>},
    {"rstrip", stripped<Side::Right>},
    {"split", splitAt<Side::Left>},
    {"splitlines", lines},
    {"startswith", affixed<Side::Left>},
    {"strip", stripped<Side::Both>},
    {"title", cased<Case::Title>},
    {"upper", cased<Case::Upper>},
    {"zfill", zeroFilled},
};

Value dictGet(const Value& dict, const Arguments& arguments) {
    const auto [key, fallback] = arguments.bind<1>("key", "default");
    const Value* found = dict.dict().find(*key);
    return found ? *found : fallback.valueOr(None{});
}

Value dictItems(const Value& dict, const Arguments& arguments) {
    arguments.requireNone();
    return dict.dict().pairs(List::Kind::View);
}

template <Value Dict::Entry::* half>
Value dictView(const Value& dict, const Arguments& arguments) {
    arguments.requireNone();
    const auto view = List::make(List::Kind::View);
    for (const Dict::Entry& entry : dict.dict().entries()) view->add(entry.*half);
    return view;
}

/// Nothing can change a list or a dict, so it serves as its own copy.
Value copied(const Value& value, const Arguments& arguments) {
    arguments.requireNone();
    return value;
}

Value listCount(const Value& list, const Arguments& arguments) {
    return std::count(list.ifList()->begin(), list.ifList()->end(), *arguments.bind<1>("value")[0]);
}

Value listIndex(const Value& list, const Arguments& arguments) {
    const List& items = *list.ifList();
    const auto found = std::find(items.begin(), items.end(), *arguments.bind<1>("value")[0]);
    if (found == items.end()) throw Error("'{}' did not find what it was looking for.", arguments.callee());
    return found - items.begin();
}

// A row without a function is a method that changes its owner, which the sandbox forbids.
constexpr Builtin<Value> dictMethods[] = {
    {"get", dictGet},
    {"items", dictItems},
    {"keys", dictView<&Dict::Entry::first>},
    {"values", dictView<&Dict::Entry::second>},
    {"copy", copied},
    {"clear", nullptr},
    {"pop", nullptr},
    {"popitem", nullptr},
    {"setdefault", nullptr},
    {"update", nullptr},
};

constexpr Builtin<Value> listMethods[] = {
    {"copy", copied},    {"count", listCount}, {"index", listIndex}, {"append", nullptr},
    {"clear", nullptr},  {"extend", nullptr},  {"insert", nullptr},  {"pop", nullptr},
    {"remove", nullptr}, {"reverse", nullptr}, {"sort", nullptr},
};

}  // namespace

std::optional<Value> findMethod(const Value& owner, const Text& name) {
    if (const Text* text = owner.ifText()) {
        const auto* method = findBuiltin(textMethods, name.view());
        if (!method) return std::nullopt;
        return Function{name, [method, self = *text](const Arguments& arguments) {
                            return method->apply(self, arguments);
                        }};
    }
    const List* list = owner.ifList();
    const Builtin<Value>* method = owner.ifDict()                ? findBuiltin(dictMethods, name.view())
                                   : list && list->isIndexable() ? findBuiltin(listMethods, name.view())
                                                                 : nullptr;
    if (!method) return std::nullopt;
    if (!method->apply) return Undefined{name, owner.typeName(), true};
    const auto call = [method, owner](const Arguments& arguments) { return method->apply(owner, arguments); };
    return Function{name, call, owner.depth() + 1};
}

}  // namespace qs::text::jinja
