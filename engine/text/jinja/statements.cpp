#include <algorithm>

#include "text/jinja/evaluator.h"
#include "text/jinja/loop.h"
#include "text/jinja/print.h"

namespace qs::text::jinja {
namespace {

/// Sets `caller`, `varargs` and `kwargs` from the arguments that no parameter takes, or refuses those.
void bindExtras(const Expression& macro, const Arguments& arguments, Scope& scope) {
    const size_t parameters = macro.operands.size();
    const size_t byPosition = std::min(parameters, arguments.positional().size());
    if (macro.accepts.varargs) {
        const auto extra = List::make(List::Kind::Tuple);
        for (const Value& value : arguments.positional().subspan(byPosition)) extra->add(value);
        scope.set("varargs", extra);
    } else if (arguments.positional().size() > parameters) {
        arguments.throwTooMany(parameters);
    }
    if (macro.accepts.caller) scope.set("caller", Undefined{Text("caller")});
    const auto extra = macro.accepts.kwargs ? std::make_shared<Dict>() : nullptr;
    for (const Dict::Entry& entry : arguments.named()) {
        Budget::spendScan(parameters);
        const std::string_view name = entry.first.text().view();
        const auto takesIt = [&](const Expression* parameter) { return parameter->name.view() == name; };
        const auto open = std::span(macro.operands).subspan(byPosition);
        if (std::any_of(open.begin(), open.end(), takesIt)) continue;
        if (macro.accepts.caller && name == "caller") {
            scope.set("caller", entry.second);
        } else if (extra) {
            extra->set(entry.first, entry.second);
        } else {
            arguments.throwUnexpected(entry.first);
        }
    }
    if (extra) scope.set("kwargs", extra);
}

}  // namespace

Text Evaluator::render(const Body& body, Scope& scope) {
    TextBuilder out;
    execute(body, scope, out);
    return out.finish();
}

Evaluator::Flow Evaluator::execute(const Body& body, Scope& scope, TextBuilder& out) {
    const DepthGuard guard(depth_, maxEvaluationDepth);
    Budget::spendSteps(1);
    for (const Statement* statement : body) {
        const Flow flow = execute(*statement, scope, out);
        if (flow != Flow::Normal) return flow;
    }
    return Flow::Normal;
}

Evaluator::Flow Evaluator::execute(const Statement& statement, Scope& scope, TextBuilder& out) {
    using Kind = Statement::Kind;
    line_ = statement.line;
    switch (statement.kind) {
        case Kind::Print:
            out.append(toText(evaluate(*statement.value, scope)));
            break;
        case Kind::If:
            for (const Statement* branch : statement.body) {
                if (!branch->condition || evaluate(*branch->condition, scope).truthy()) {
                    return execute(*branch, scope, out);
                }
            }
            break;
        case Kind::Branch:
            return execute(statement.body, scope, out);
        case Kind::For:
            return runLoop(statement, evaluate(*statement.value, scope), 0, scope, out);
        case Kind::Set:
            assign(*statement.target, evaluate(*statement.value, scope), scope);
            break;
        case Kind::With: {
            Scope inner(&scope);
            assign(*statement.target, evaluate(*statement.value, scope), inner);
            return execute(statement.body, inner, out);
        }
        case Kind::Break:
            return Flow::Break;
        case Kind::Continue:
            return Flow::Continue;
    }
    return Flow::Normal;
}

std::shared_ptr<Loop> Evaluator::startLoop(const Statement& loop, const Value& iterable, int level,
                                           Scope& scope) {
    Loop::Condition condition;
    if (loop.condition) {
        condition = [this, &loop, outer = scope.handle()](const Value& item) {
            Scope inner(&outer.get());
            assign(*loop.target, item, inner);
            return evaluate(*loop.condition, inner).truthy();
        };
    }
    Loop::Recursion recursion;
    if (loop.recursive) {
        recursion = [this, &loop, level, outer = scope.handle()](const Value& items) -> Value {
            TextBuilder out;
            runLoop(loop, items, level + 1, outer.get(), out);
            return out.finish();
        };
    }
    return std::make_shared<Loop>(iterable.items(), level, std::move(condition), std::move(recursion));
}

Evaluator::Flow Evaluator::runLoop(const Statement& loop, const Value& iterable, int level, Scope& scope,
                                   TextBuilder& out) {
    const std::shared_ptr<Loop> state = startLoop(loop, iterable, level, scope);
    // Jinja runs `else` unless some pass reached the end of the body.
    bool finishedAPass = false;
    while (const Value* item = state->advance()) {
        line_ = loop.line;
        Scope pass(&scope);
        pass.set("loop", state);
        assign(*loop.target, *item, pass);
        const Flow flow = execute(loop.body, pass, out);
        if (flow == Flow::Break) break;
        finishedAPass = finishedAPass || flow == Flow::Normal;
    }
    iterable.putBack(state->unread());
    if (finishedAPass) return Flow::Normal;
    Scope inner(&scope);
    return execute(loop.otherwise, inner, out);
}

void Evaluator::assign(const Expression& target, const Value& value, Scope& scope) {
    if (target.kind == Expression::Kind::Variable) return scope.set(target.name.view(), value);
    if (target.kind == Expression::Kind::Attribute) {
        const Expression& owner = *target.operands[0];
        Namespace* space = evaluate(owner, scope).ifNamespace();
        if (!space)
            throw Error("'{}' is not a namespace, so its attributes cannot be set.", owner.name.view());
        return space->attributes.set(target.name, value);
    }
    const ListPointer items = value.items();
    if (items->size() != target.operands.size()) {
        throw Error("Cannot unpack {} values into {} names.", items->size(), target.operands.size());
    }
    for (size_t index = 0; index < items->size(); ++index)
        assign(*target.operands[index], (*items)[index], scope);
}

Value Evaluator::callMacro(const Expression& macro, const Scope& definedIn, const Arguments& arguments) {
    Scope scope(&definedIn);
    bindExtras(macro, arguments, scope);
    const auto passed = [&](size_t index) {
        const std::span<const Value> positional = arguments.positional();
        return index < positional.size() ? &positional[index] : arguments.find(macro.operands[index]->name);
    };
    for (size_t index = 0; index < macro.operands.size(); ++index) {
        const Text& name = macro.operands[index]->name;
        scope.set(name.view(), Parameter(passed(index)).valueOr(Undefined{name}));
    }
    // Defaults come second, as they may use any parameter.
    for (size_t index = 0; index < macro.operands.size(); ++index) {
        const Expression& parameter = *macro.operands[index];
        if (parameter.kind == Expression::Kind::Keyword && !passed(index)) {
            scope.set(parameter.name.view(), evaluate(parameter, scope));
        }
    }
    return render(macro.body, scope);
}

}  // namespace qs::text::jinja
