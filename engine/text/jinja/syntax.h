#pragma once

#include <deque>

#include "text/jinja/operators.h"

namespace qs::text::jinja {

struct Expression {
    /// The comments list the operands.
    enum class Kind {
        Constant,
        Variable,
        List,         ///< Items.
        Tuple,        ///< Items.
        Dict,         ///< Keys and values in turn.
        Attribute,    ///< Owner.
        Item,         ///< Owner, key.
        Slice,        ///< Owner, start, stop, step.
        Call,         ///< Callee, arguments.
        Filter,       ///< Subject, arguments.
        Test,         ///< Subject, arguments.
        Keyword,      ///< The value of `name=value` in a call or a signature.
        Spread,       ///< The value of `*value` in a call.
        SpreadNamed,  ///< The value of `**value` in a call.
        Not,
        Minus,
        Plus,
        And,
        Or,
        Binary,       ///< Left, right.
        Chain,        ///< As Binary, where left is a comparison whose right side is compared again.
        Conditional,  ///< Condition, value, and perhaps the value otherwise.
        Capture,      ///< None: it is the text that `body` renders.
        Macro,        ///< Parameters, each a Variable or a Keyword.
    };

    /// The special variables that a macro's body mentions, and so accepts.
    struct Accepts {
        bool caller = false;
        bool varargs = false;
        bool kwargs = false;
    };

    Kind kind = Kind::Constant;
    int line = 0;
    Operator operation = Operator::Add;
    Accepts accepts;
    Text name;
    Value constant;
    std::vector<const Expression*> operands;
    std::vector<const struct Statement*> body;
};

using Body = std::vector<const Statement*>;

struct Statement {
    enum class Kind {
        Print,   ///< `value`.
        If,      ///< The first of `body`, all of them Branch, that applies.
        Branch,  ///< `body` if there is no `condition` or it holds.
        For,     ///< `target` in `value` if `condition`: `body`, or else `otherwise`.
        Set,     ///< `target` = `value`.
        With,    ///< `body` in a new scope, after `target` = `value`.
        Break,
        Continue,
    };

    Kind kind = Kind::Print;
    int line = 0;
    bool recursive = false;
    const Expression* target = nullptr;
    const Expression* value = nullptr;
    const Expression* condition = nullptr;
    Body body;
    Body otherwise;
};

/// A parsed template. It owns all nodes side by side, so destroying a deep tree does not recurse.
struct Program {
    std::deque<Expression> expressions;
    std::deque<Statement> statements;
    Body body;
};

/// `line` follows the work, so that it places an Error.
std::shared_ptr<const Program> parse(std::string_view source, int& line);

}  // namespace qs::text::jinja
