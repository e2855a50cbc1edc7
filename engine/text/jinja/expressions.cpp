#include <utility>

#include "text/jinja/access.h"
#include "text/jinja/evaluator.h"
#include "text/jinja/loop.h"

namespace qs::text::jinja {

using Kind = Expression::Kind;

Value Evaluator::evaluate(const Expression& node, Scope& scope) {
    // An Error skips the restoring, which leaves the line of the innermost expression.
    const int outerLine = std::exchange(line_, node.line);
    const DepthGuard guard(depth_, maxEvaluationDepth);
    Budget::spendSteps(1);
    Value value = dispatch(node, scope);
    line_ = outerLine;
    return value;
}

Value Evaluator::dispatch(const Expression& node, Scope& scope) {
    const auto operand = [&](size_t index) { return evaluate(*node.operands[index], scope); };
    switch (node.kind) {
        case Kind::Constant:
            return node.constant;
        case Kind::Variable: {
            const Value* found = scope.find(node.name.view());
            return found ? *found : globals_.find(node.name);
        }
        case Kind::List:
        case Kind::Tuple:
        case Kind::Dict:
            return collection(node, scope);
        case Kind::Attribute:
            return getAttribute(operand(0), node.name);
        case Kind::Item:
        case Kind::Slice:
            return access(node, scope);
        case Kind::Call:
        case Kind::Filter:
        case Kind::Test:
            return call(node, scope);
        case Kind::Keyword:
        case Kind::Spread:
        case Kind::SpreadNamed:
            return operand(0);
        case Kind::Not:
            return !operand(0).truthy();
        case Kind::Minus:
            return negate(operand(0));
        case Kind::Plus:
            return operate(Operator::Subtract, operand(0), 0);
        case Kind::And:
        case Kind::Or: {
            Value left = operand(0);
            if (left.truthy() == (node.kind == Kind::Or)) return left;
            return operand(1);
        }
        case Kind::Binary:
        case Kind::Chain: {
            Value right;
            return binary(node, scope, right);
        }
        case Kind::Conditional:
            if (operand(0).truthy()) return operand(1);
            return node.operands.size() > 2 ? operand(2) : Value();
        case Kind::Capture: {
            Scope inner(&scope);
            return render(node.body, inner);
        }
        case Kind::Macro:
            break;
    }
    return Function{node.name, [this, &node, definedIn = scope.handle()](const Arguments& arguments) {
                        return callMacro(node, definedIn.get(), arguments);
                    }};
}

/// Leaves the right side in `right`, for the next comparison of a chain.
Value Evaluator::binary(const Expression& node, Scope& scope, Value& right) {
    if (node.kind == Kind::Chain) {
        const DepthGuard guard(depth_, maxEvaluationDepth);
        Budget::spendSteps(1);
        if (!binary(*node.operands[0], scope, right).truthy()) return false;
    }
    const Value left = node.kind == Kind::Chain ? right : evaluate(*node.operands[0], scope);
    right = evaluate(*node.operands[1], scope);
    return operate(node.operation, left, right);
}

Value Evaluator::collection(const Expression& node, Scope& scope) {
    if (node.kind != Kind::Dict) {
        const auto list = List::make(node.kind == Kind::List ? List::Kind::List : List::Kind::Tuple);
        for (const Expression* item : node.operands) list->add(evaluate(*item, scope));
        return list;
    }
    const auto dict = std::make_shared<Dict>();
    for (size_t index = 0; index < node.operands.size(); index += 2) {
        Value key = evaluate(*node.operands[index], scope);
        dict->set(std::move(key), evaluate(*node.operands[index + 1], scope));
    }
    return dict;
}

Value Evaluator::access(const Expression& node, Scope& scope) {
    const Value owner = evaluate(*node.operands[0], scope);
    const Value key = evaluate(*node.operands[1], scope);
    if (node.kind == Kind::Item) return getItem(owner, key);
    const Value stop = evaluate(*node.operands[2], scope);
    return getSlice(owner, key, stop, evaluate(*node.operands[3], scope));
}

Value Evaluator::call(const Expression& node, Scope& scope) {
    const Value subject = evaluate(*node.operands[0], scope);
    const Function* function = node.kind == Kind::Call ? subject.ifFunction() : nullptr;
    const Arguments arguments = collectArguments(node, function ? function->name : node.name, scope);
    if (node.kind == Kind::Filter) return applyFilter(subject, arguments);
    if (node.kind == Kind::Test) return applyTest(subject, arguments);
    if (function) return function->call(arguments);
    if (const Loop* loop = subject.ifLoop()) return loop->recurse(arguments);
    subject.requireDefined();
    throw Error("A value of type {} cannot be called.", subject.typeName());
}

Arguments Evaluator::collectArguments(const Expression& node, const Text& callee, Scope& scope) {
    Arguments arguments(callee);
    for (const Expression* argument : std::span(node.operands).subspan(1)) {
        Value value = evaluate(*argument, scope);
        if (argument->kind == Kind::Keyword) {
            arguments.add(argument->name, std::move(value));
        } else if (argument->kind == Kind::SpreadNamed) {
            for (const auto& [name, item] : value.dict().entries()) arguments.add(name.text(), item);
        } else if (argument->kind == Kind::Spread) {
            const ListPointer items = value.items();
            for (const Value& item : *items) arguments.add(item);
        } else {
            arguments.add(std::move(value));
        }
    }
    return arguments;
}

}  // namespace qs::text::jinja
