#pragma once

#include "text/jinja/lexer.h"
#include "text/jinja/syntax.h"

namespace qs::text::jinja {

/// The cursor over the lexemes and the grammar of expressions, on which the grammar of tags builds.
class ExpressionParser {
protected:
    using Kind = Expression::Kind;
    using Operands = std::vector<const Expression*>;

    ExpressionParser(std::string_view source, Program& program, int& line);

    const Lexeme& peek(size_t ahead = 0) const;
    const Lexeme& next();
    /// Whether a name or symbol with this spelling comes there.
    bool sees(std::string_view text, size_t ahead = 0) const;
    bool accept(std::string_view text);
    void expect(std::string_view text);
    Text expectName();
    [[noreturn]] void throwUnexpected();

    Expression* make(Kind kind, Operands operands = {}, Text name = {});
    Expression* constant(Value value);

    /// One expression, or several with commas as a tuple.
    const Expression* tuple(bool withConditional = true);
    const Expression* expression();
    /// Reads `name(arguments)`, after a `|`.
    Expression* filter(const Expression* subject);

    /// Reads `item`s with commas between them, and `close`.
    template <class Item>
    void commaSeparated(std::string_view close, Item&& item) {
        while (!accept(close)) {
            item();
            if (!sees(close)) expect(",");
        }
    }

    Program& program_;
    int& line_;
    int depth_ = 0;
    /// The special variables seen since the enclosing macro began.
    Expression::Accepts mentioned_;

private:
    const Expression* disjunction();
    const Expression* conjunction();
    const Expression* negation();
    const Expression* comparison();
    const Expression* arithmetic(size_t level = 0);
    const Expression* filtered();
    const Expression* unary();
    const Expression* postfix(const Expression* owner);
    const Expression* subscript(const Expression* owner);
    const Expression* primary();
    const Expression* word();
    const Expression* number();
    const Expression* test(const Expression* subject);
    Expression* withArguments(Expression* call);
    std::optional<Operator> acceptOperator(Operator first, Operator last);

    std::vector<Lexeme> lexemes_;
    size_t at_ = 0;
};

}  // namespace qs::text::jinja
