#pragma once

#include "text/jinja/builtins.h"
#include "text/jinja/scope.h"
#include "text/jinja/syntax.h"

namespace qs::text::jinja {

/// One render of a Program. Needs a Budget that outlives it.
class Evaluator {
public:
    /// `line` follows the work, so that it places an Error.
    Evaluator(const std::tm& now, int& line) : globals_(now), line_(line) {}

    Text render(const Body& body, Scope& scope);

private:
    enum class Flow { Normal, Break, Continue };

    // In statements.cpp.
    Flow execute(const Body& body, Scope& scope, TextBuilder& out);
    Flow execute(const Statement& statement, Scope& scope, TextBuilder& out);
    Flow runLoop(const Statement& loop, const Value& iterable, int level, Scope& scope, TextBuilder& out);
    std::shared_ptr<Loop> startLoop(const Statement& loop, const Value& iterable, int level, Scope& scope);
    void assign(const Expression& target, const Value& value, Scope& scope);
    Value callMacro(const Expression& macro, const Scope& definedIn, const Arguments& arguments);

    // In expressions.cpp.
    Value evaluate(const Expression& node, Scope& scope);
    Value dispatch(const Expression& node, Scope& scope);
    Value collection(const Expression& node, Scope& scope);
    Value access(const Expression& node, Scope& scope);
    Value call(const Expression& node, Scope& scope);
    Arguments collectArguments(const Expression& node, const Text& callee, Scope& scope);
    Value binary(const Expression& node, Scope& scope, Value& right);

    Globals globals_;
    int& line_;
    int depth_ = 0;
};

}  // namespace qs::text::jinja
