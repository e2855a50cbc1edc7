#include "text/jinja/operators.h"

#include <algorithm>
#include <cmath>
#include <compare>
#include <numeric>

#include "text/jinja/format.h"
#include "text/jinja/print.h"
#include "text/jinja/strings.h"

namespace qs::text::jinja {
namespace {

[[noreturn]] void throwMismatch(Operator operation, const Value& left, const Value& right) {
    left.requireDefined();
    right.requireDefined();
    throw Error("'{}' does not work on values of type {} and {}.", spelling(operation), left.typeName(),
                right.typeName());
}

void requireNoOverflow(bool overflowed) {
    if (overflowed) throw Error("Integers beyond 64 bits are not supported.");
}

/// A list or a tuple.
const List* ifSequence(const Value& value) {
    const List* list = value.ifList();
    return list && (list->kind() == List::Kind::List || list->kind() == List::Kind::Tuple) ? list : nullptr;
}

bool areLikeSequences(const Value& left, const Value& right) {
    return ifSequence(left) && ifSequence(right) && left.ifList()->kind() == right.ifList()->kind();
}

int64_t integerPower(int64_t base, int64_t exponent) {
    int64_t result = 1;
    for (; exponent > 0; exponent /= 2) {
        Budget::spendScan(1);
        if (exponent % 2) requireNoOverflow(__builtin_mul_overflow(result, base, &result));
        if (exponent > 1) requireNoOverflow(__builtin_mul_overflow(base, base, &base));
    }
    return result;
}

int64_t integerArithmetic(Operator operation, int64_t left, int64_t right) {
    int64_t result = 0;
    switch (operation) {
        case Operator::Add:
            requireNoOverflow(__builtin_add_overflow(left, right, &result));
            return result;
        case Operator::Subtract:
            requireNoOverflow(__builtin_sub_overflow(left, right, &result));
            return result;
        case Operator::Multiply:
            requireNoOverflow(__builtin_mul_overflow(left, right, &result));
            return result;
        case Operator::Power:
            return integerPower(left, right);
        default:
            break;
    }
    if (right == -1)
        return operation == Operator::Modulo ? 0 : integerArithmetic(Operator::Subtract, 0, left);
    const bool roundsUp = left % right != 0 && (left < 0) != (right < 0);
    return operation == Operator::Modulo ? left % right + (roundsUp ? right : 0) : left / right - roundsUp;
}

double floatArithmetic(Operator operation, double left, double right) {
    if (operation == Operator::Add) return left + right;
    if (operation == Operator::Subtract) return left - right;
    if (operation == Operator::Multiply) return left * right;
    if (operation == Operator::Divide) return left / right;
    Budget::spendSteps(16);
    if (operation == Operator::Power) {
        const double power = std::pow(left, right);
        if (!std::isfinite(power)) throw Error("The power is not a finite real number.");
        return power;
    }
    double remainder = std::fmod(left, right);
    if (remainder != 0 && (remainder < 0) != (right < 0)) remainder += right;
    return operation == Operator::Modulo
               ? std::copysign(remainder, right)
               : std::copysign(std::round((left - remainder) / right), left / right);
}

Value arithmetic(Operator operation, const Value& left, const Value& right) {
    if (!left.isNumber() || !right.isNumber()) throwMismatch(operation, left, right);
    const bool divides =
        operation == Operator::Divide || operation == Operator::FloorDivide || operation == Operator::Modulo;
    if (divides && !right.truthy()) throw Error("Division by zero.");
    const bool fractional = left.isFloat() || right.isFloat() || operation == Operator::Divide ||
                            (operation == Operator::Power && right.integer() < 0);
    if (fractional) return floatArithmetic(operation, left.number(), right.number());
    return integerArithmetic(operation, left.integer(), right.integer());
}

Value add(const Value& left, const Value& right) {
    if (left.ifText() && right.ifText()) {
        if (!left.text().isMarkup() && !right.text().isMarkup()) return left.text() + right.text();
        return (escapeHtml(left.text()) + escapeHtml(right.text())).asMarkup();
    }
    if (!areLikeSequences(left, right)) return arithmetic(Operator::Add, left, right);
    const auto sum = List::make(left.ifList()->kind());
    sum->addAll(*left.ifList());
    sum->addAll(*right.ifList());
    return sum;
}

Value multiply(const Value& left, const Value& right) {
    const Value& repeated = right.isInteger() ? left : right;
    const Value& times = right.isInteger() ? right : left;
    if (const Text* text = repeated.ifText(); text && times.isInteger()) {
        TextBuilder out;
        out.repeat(*text, times.integer());
        return out.finish().asMarkup(text->isMarkup());
    }
    const List* list = ifSequence(repeated);
    if (!list || !times.isInteger()) return arithmetic(Operator::Multiply, left, right);
    const auto product = List::make(list->kind());
    for (int64_t done = 0; done < times.integer() && !list->empty(); ++done) product->addAll(*list);
    return product;
}

std::partial_ordering order(Operator operation, const Value& left, const Value& right) {
    Budget::spendSteps(1);
    if (left.isInteger() && right.isInteger()) return left.integer() <=> right.integer();
    if (left.isNumber() && right.isNumber()) return left.number() <=> right.number();
    if (left.ifText() && right.ifText()) {
        Budget::spendBytes(std::min(left.text().size(), right.text().size()));
        return left.text().view() <=> right.text().view();
    }
    if (!areLikeSequences(left, right)) throwMismatch(operation, left, right);
    const List& first = *left.ifList();
    const List& second = *right.ifList();
    const auto [a, b] = std::mismatch(first.begin(), first.end(), second.begin(), second.end());
    if (a == first.end() || b == second.end()) return first.size() <=> second.size();
    return order(operation, *a, *b);
}

bool contains(const Value& container, const Value& item) {
    if (const Dict* dict = container.ifDict()) return dict->find(item) != nullptr;
    if (container.ifText() && item.ifText()) {
        return findFirst(container.text().view(), item.text().view()) != notFound;
    }
    if (container.ifText() || !container.isIterable()) throwMismatch(Operator::In, item, container);
    const ListPointer items = container.items();
    const auto found = std::find(items->begin(), items->end(), item);
    if (found == items->end()) return false;
    container.putBack(items->end() - found - 1);
    return true;
}

}  // namespace

std::string_view spelling(Operator operation) {
    static constexpr std::array<std::string_view, 16> spellings = {
        "+", "-", "*", "/", "//", "%", "**", "~", "==", "!=", "<", "<=", ">", ">=", "in", "not in"};
    return spellings[static_cast<size_t>(operation)];
}

Value operate(Operator operation, const Value& left, const Value& right) {
    switch (operation) {
        case Operator::Add:
            return add(left, right);
        case Operator::Multiply:
            return multiply(left, right);
        case Operator::Modulo:
            return left.ifText() ? formatPercent(left.text(), right) : arithmetic(operation, left, right);
        case Operator::Concatenate:
            return toText(left) + toText(right);
        case Operator::Equal:
            return left == right;
        case Operator::NotEqual:
            return left != right;
        case Operator::Less:
            return std::is_lt(order(operation, left, right));
        case Operator::LessOrEqual:
            return std::is_lteq(order(operation, left, right));
        case Operator::Greater:
            return std::is_gt(order(operation, left, right));
        case Operator::GreaterOrEqual:
            return std::is_gteq(order(operation, left, right));
        case Operator::In:
            return contains(right, left);
        case Operator::NotIn:
            return !contains(right, left);
        default:
            return arithmetic(operation, left, right);
    }
}

Value negate(const Value& value) {
    if (value.isInteger()) return integerArithmetic(Operator::Subtract, 0, value.integer());
    return -value.number();
}

int64_t truncate(double number) {
    requireNoOverflow(!(std::abs(number) < 0x1p63));
    return static_cast<int64_t>(number);
}

std::shared_ptr<List> sorted(const List& items, const List& keys, bool reverse) {
    std::vector<size_t> positions(items.size());
    std::iota(positions.begin(), positions.end(), 0);
    std::stable_sort(positions.begin(), positions.end(), [&](size_t a, size_t b) {
        const std::partial_ordering relation = order(Operator::Less, keys[a], keys[b]);
        if (relation == std::partial_ordering::unordered) throw Error("NaN cannot be sorted.");
        return reverse ? std::is_gt(relation) : std::is_lt(relation);
    });
    auto result = List::make();
    for (const size_t position : positions) result->add(items[position]);
    return result;
}

}  // namespace qs::text::jinja
