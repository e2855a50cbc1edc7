#pragma once

#include "text/jinja/value.h"

namespace qs::text::jinja {

enum class Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    FloorDivide,
    Modulo,
    Power,
    Concatenate,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    In,
    NotIn,
};

std::string_view spelling(Operator operation);
/// With Python's meaning, except that integers have 64 bits and overflow is an error.
Value operate(Operator operation, const Value& left, const Value& right);
Value negate(const Value& value);
/// The whole part of a number.
int64_t truncate(double number);

/// `items` in the order of `keys`, which has one key for each. Equal keys keep their order.
std::shared_ptr<List> sorted(const List& items, const List& keys, bool reverse = false);

}  // namespace qs::text::jinja
