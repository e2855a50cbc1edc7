#include "text/jinja/builtins.h"
#include "text/jinja/operators.h"
#include "text/jinja/print.h"
#include "text/jinja/unicode.h"

namespace qs::text::jinja {
namespace {

bool leaves(const Value& value, const Value& divisor, int remainder) {
    return operate(Operator::Modulo, value, divisor) == remainder;
}

bool isSequence(const Value& value) {
    return value.ifList() ? value.ifList()->isIndexable() : value.isIterable();
}

struct Property {
    std::string_view name;
    bool (*holds)(const Value& value);
};

constexpr Property properties[] = {
    {"defined", [](const Value& value) { return !value.isUndefined(); }},
    {"undefined", [](const Value& value) { return value.isUndefined(); }},
    {"none", [](const Value& value) { return value.isNone(); }},
    {"string", [](const Value& value) { return value.ifText() != nullptr; }},
    {"mapping", [](const Value& value) { return value.ifDict() != nullptr; }},
    {"iterable", [](const Value& value) { return value.isIterable() || value.ifLoop(); }},
    {"sequence", isSequence},
    {"boolean", [](const Value& value) { return value.isBool(); }},
    {"true", [](const Value& value) { return value.isBool() && value.truthy(); }},
    {"false", [](const Value& value) { return value.isBool() && !value.truthy(); }},
    {"number", [](const Value& value) { return value.isNumber(); }},
    {"integer", [](const Value& value) { return value.isInteger() && !value.isBool(); }},
    {"float", [](const Value& value) { return value.isFloat(); }},
    {"callable",
     [](const Value& value) { return value.ifFunction() || value.ifLoop() || value.isUndefined(); }},
    {"escaped", [](const Value& value) { return value.ifText() && value.text().isMarkup(); }},
    {"even", [](const Value& value) { return leaves(value, 2, 0); }},
    {"odd", [](const Value& value) { return leaves(value, 2, 1); }},
    {"lower", [](const Value& value) { return isAllLower(toText(value).view()); }},
    {"upper", [](const Value& value) { return isAllUpper(toText(value).view()); }},
};

struct Relation {
    std::string_view name;
    bool (*holds)(const Value& value, const Value& other);
};

template <Operator operation>
bool compares(const Value& value, const Value& other) {
    return operate(operation, value, other).truthy();
}

constexpr Relation relations[] = {
    {"==", compares<Operator::Equal>},
    {"eq", compares<Operator::Equal>},
    {"equalto", compares<Operator::Equal>},
    {"!=", compares<Operator::NotEqual>},
    {"ne", compares<Operator::NotEqual>},
    {"<", compares<Operator::Less>},
    {"lt", compares<Operator::Less>},
    {"lessthan", compares<Operator::Less>},
    {"<=", compares<Operator::LessOrEqual>},
    {"le", compares<Operator::LessOrEqual>},
    {">", compares<Operator::Greater>},
    {"gt", compares<Operator::Greater>},
    {"greaterthan", compares<Operator::Greater>},
    {">=", compares<Operator::GreaterOrEqual>},
    {"ge", compares<Operator::GreaterOrEqual>},
    {"in", compares<Operator::In>},
    {"divisibleby", [](const Value& value, const Value& other) { return leaves(value, other, 0); }},
    {"sameas", [](const Value& value, const Value& other) { return value.isSameObject(other); }},
};

}  // namespace

bool applyTest(const Value& subject, const Arguments& arguments) {
    if (const Property* property = findBuiltin(properties, arguments.callee())) {
        arguments.requireNone();
        return property->holds(subject);
    }
    const Relation* relation = findBuiltin(relations, arguments.callee());
    if (!relation) throw Error("The test '{}' is not supported.", arguments.callee());
    return relation->holds(subject, *arguments.bind<1>("other")[0]);
}

}  // namespace qs::text::jinja
