#include <utility>

#include "text/jinja/builtins.h"
#include "text/jinja/format.h"
#include "text/jinja/print.h"
#include "text/jinja/unicode.h"

namespace qs::text::jinja {
namespace {

constexpr int64_t maxRefusalCharacters = 2000;

Value range(const Arguments& arguments) {
    const auto [first, second, third] = arguments.bind<1>("start", "stop", "step");
    const int64_t stop = (second.passed() ? second : first)->integer();
    const int64_t step = third.integerOr(1);
    if (step == 0) throw Error("A range cannot have a step of zero.");
    const auto numbers = List::make(List::Kind::Range);
    for (int64_t at = second.passed() ? first->integer() : 0; step > 0 ? at < stop : at > stop;) {
        if (numbers->size() == maxRangeItems) throw Error("A range has more than {} items.", maxRangeItems);
        numbers->add(at);
        if (__builtin_add_overflow(at, step, &at)) break;
    }
    return numbers;
}

/// As Python's dict() does.
void fill(Dict& dict, const Arguments& arguments) {
    if (arguments.positional().size() > 1) arguments.throwTooMany(1);
    for (const Value& source : arguments.positional()) {
        source.requireDefined();
        const ListPointer pairs = source.ifDict() ? source.dict().pairs(List::Kind::List) : source.items();
        for (const Value& entry : *pairs) {
            const ListPointer pair = entry.items();
            if (pair->size() != 2) throw Error("'{}' needs pairs of a key and a value.", arguments.callee());
            dict.set((*pair)[0], (*pair)[1]);
        }
    }
    for (const auto& [name, value] : arguments.named()) dict.set(name, value);
}

Value makeDict(const Arguments& arguments) {
    const auto dict = std::make_shared<Dict>();
    fill(*dict, arguments);
    return dict;
}

Value joiner(const Arguments& arguments) {
    return Function{Text("joiner"),
                    [separator = arguments.bind("sep")[0].textOr(", "),
                     used = false](const Arguments& none) mutable -> Value {
                        none.requireNone();
                        return std::exchange(used, true) ? separator : Text();
                    }};
}

Value raiseException(const Arguments& arguments) {
    const Text reason = toText(*arguments.bind<1>("message")[0]);
    throw Refusal("{}", reason.view().substr(0, characterOffset(reason.view(), maxRefusalCharacters)));
}

Value unsupported(const Arguments& arguments) {
    throw Error("The function '{}' is not supported.", arguments.callee());
}

}  // namespace

Value Globals::makeNamespace(const Arguments& arguments) {
    Namespace& space = namespaces_.emplace_back();
    fill(space.attributes, arguments);
    return &space;
}

Value Globals::find(const Text& name) {
    const std::string_view key = name.view();
    if (key == "range") return Function{name, range};
    if (key == "dict") return Function{name, makeDict};
    if (key == "joiner") return Function{name, joiner};
    if (key == "raise_exception") return Function{name, raiseException};
    if (key == "cycler" || key == "lipsum") return Function{name, unsupported};
    if (key == "namespace") {
        return Function{name, [this](const Arguments& arguments) { return makeNamespace(arguments); }};
    }
    if (key == "strftime_now") {
        return Function{name, [this](const Arguments& arguments) {
                            return formatTime(arguments.bind<1>("format")[0]->text(), now_);
                        }};
    }
    return Undefined{name};
}

}  // namespace qs::text::jinja
