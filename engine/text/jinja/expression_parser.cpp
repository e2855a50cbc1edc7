#include "text/jinja/expression_parser.h"

#include <array>
#include <charconv>

namespace qs::text::jinja {

ExpressionParser::ExpressionParser(std::string_view source, Program& program, int& line)
    : program_(program), line_(line), lexemes_(lex(source, line)) {}

const Lexeme& ExpressionParser::peek(size_t ahead) const {
    return lexemes_[std::min(at_ + ahead, lexemes_.size() - 1)];
}

const Lexeme& ExpressionParser::next() {
    const Lexeme& lexeme = peek();
    line_ = lexeme.line;
    ++at_;
    return lexeme;
}

bool ExpressionParser::sees(std::string_view text, size_t ahead) const {
    const Lexeme& lexeme = peek(ahead);
    return lexeme.kind != Lexeme::Kind::String && lexeme.kind != Lexeme::Kind::Data && lexeme.text == text;
}

bool ExpressionParser::accept(std::string_view text) {
    if (!sees(text)) return false;
    next();
    return true;
}

void ExpressionParser::expect(std::string_view text) {
    if (!accept(text)) throw Error("Expected '{}', not '{}'.", text, next().text.substr(0, maxNameBytes));
}

Text ExpressionParser::expectName() {
    if (peek().kind != Lexeme::Kind::Name) throwUnexpected();
    return Text(next().text);
}

void ExpressionParser::throwUnexpected() {
    throw Error("Did not expect '{}' here.", next().text.substr(0, maxNameBytes));
}

Expression* ExpressionParser::make(Kind kind, Operands operands, Text name) {
    Expression& node = program_.expressions.emplace_back();
    node.kind = kind;
    node.line = line_;
    node.operands = std::move(operands);
    node.name = std::move(name);
    return &node;
}

Expression* ExpressionParser::constant(Value value) {
    Expression* node = make(Kind::Constant);
    node->constant = std::move(value);
    return node;
}

const Expression* ExpressionParser::tuple(bool withConditional) {
    const auto item = [&] { return withConditional ? expression() : disjunction(); };
    const Expression* first = item();
    if (!sees(",")) return first;
    Expression* node = make(Kind::Tuple, {first});
    while (accept(",") && !sees(")") && !sees("%}") && !sees("}}")) node->operands.push_back(item());
    return node;
}

const Expression* ExpressionParser::expression() {
    const DepthGuard guard(depth_, maxSyntaxDepth);
    const Expression* value = disjunction();
    while (accept("if")) {
        Expression* node = make(Kind::Conditional, {disjunction(), value});
        if (accept("else")) node->operands.push_back(expression());
        value = node;
    }
    return value;
}

const Expression* ExpressionParser::disjunction() {
    const Expression* left = conjunction();
    while (accept("or")) left = make(Kind::Or, {left, conjunction()});
    return left;
}

const Expression* ExpressionParser::conjunction() {
    const Expression* left = negation();
    while (accept("and")) left = make(Kind::And, {left, negation()});
    return left;
}

const Expression* ExpressionParser::negation() {
    if (!accept("not")) return comparison();
    const DepthGuard guard(depth_, maxSyntaxDepth);
    return make(Kind::Not, {negation()});
}

std::optional<Operator> ExpressionParser::acceptOperator(Operator first, Operator last) {
    for (int index = static_cast<int>(first); index <= static_cast<int>(last); ++index) {
        if (accept(spelling(static_cast<Operator>(index)))) return static_cast<Operator>(index);
    }
    return std::nullopt;
}

const Expression* ExpressionParser::comparison() {
    const Expression* left = arithmetic();
    for (Kind kind = Kind::Binary;; kind = Kind::Chain) {
        const bool negated = sees("in", 1) && accept("not");
        const std::optional<Operator> operation = acceptOperator(Operator::Equal, Operator::In);
        if (!operation) return left;
        Expression* node = make(kind, {left});
        node->operation = negated ? Operator::NotIn : *operation;
        node->operands.push_back(arithmetic());
        left = node;
    }
}

const Expression* ExpressionParser::arithmetic(size_t level) {
    // Runs of Operator, from the loosest binding to the tightest.
    static constexpr std::array<std::pair<Operator, Operator>, 4> levels = {{
        {Operator::Add, Operator::Subtract},
        {Operator::Concatenate, Operator::Concatenate},
        {Operator::Multiply, Operator::Modulo},
        {Operator::Power, Operator::Power},
    }};
    if (level == levels.size()) return filtered();
    const Expression* left = arithmetic(level + 1);
    while (const std::optional<Operator> operation =
               acceptOperator(levels[level].first, levels[level].second)) {
        Expression* node = make(Kind::Binary, {left});
        node->operation = *operation;
        node->operands.push_back(arithmetic(level + 1));
        left = node;
    }
    return left;
}

const Expression* ExpressionParser::filtered() {
    const Expression* subject = unary();
    while (true) {
        if (accept("|")) {
            subject = filter(subject);
        } else if (accept("is")) {
            subject = test(subject);
        } else if (sees("(")) {
            subject = withArguments(make(Kind::Call, {subject}));
        } else {
            return subject;
        }
    }
}

Expression* ExpressionParser::filter(const Expression* subject) {
    return withArguments(make(Kind::Filter, {subject}, expectName()));
}

const Expression* ExpressionParser::test(const Expression* subject) {
    const bool negated = accept("not");
    Expression* node = make(Kind::Test, {subject}, expectName());
    const Lexeme::Kind kind = peek().kind;
    const bool startsValue = kind == Lexeme::Kind::Name || kind == Lexeme::Kind::String ||
                             kind == Lexeme::Kind::Integer || kind == Lexeme::Kind::Float || sees("[") ||
                             sees("{");
    if (startsValue && !sees("else") && !sees("or") && !sees("and")) {
        node->operands.push_back(postfix(primary()));
    } else {
        withArguments(node);
    }
    return negated ? make(Kind::Not, {node}) : node;
}

Expression* ExpressionParser::withArguments(Expression* call) {
    if (!accept("(")) return call;
    commaSeparated(")", [&] {
        if (sees("*") || sees("**")) {
            const Kind kind = next().text == "*" ? Kind::Spread : Kind::SpreadNamed;
            call->operands.push_back(make(kind, {expression()}));
        } else if (sees("=", 1)) {
            const Text name = expectName();
            next();
            call->operands.push_back(make(Kind::Keyword, {expression()}, name));
        } else {
            call->operands.push_back(expression());
        }
    });
    return call;
}

const Expression* ExpressionParser::unary() {
    if (!sees("-") && !sees("+")) return postfix(primary());
    const DepthGuard guard(depth_, maxSyntaxDepth);
    const Kind kind = next().text == "-" ? Kind::Minus : Kind::Plus;
    return make(kind, {unary()});
}

const Expression* ExpressionParser::postfix(const Expression* owner) {
    while (true) {
        if (accept(".")) {
            owner = peek().kind == Lexeme::Kind::Integer ? make(Kind::Item, {owner, number()})
                                                         : make(Kind::Attribute, {owner}, expectName());
        } else if (accept("[")) {
            owner = subscript(owner);
            expect("]");
        } else if (sees("(")) {
            owner = withArguments(make(Kind::Call, {owner}));
        } else {
            return owner;
        }
    }
}

const Expression* ExpressionParser::subscript(const Expression* owner) {
    const auto bound = [&] { return sees(":") || sees("]") ? constant(None{}) : expression(); };
    const Expression* start = sees(":") ? bound() : tuple();
    if (!accept(":")) return make(Kind::Item, {owner, start});
    const Expression* stop = bound();
    return make(Kind::Slice, {owner, start, stop, accept(":") ? bound() : constant(None{})});
}

const Expression* ExpressionParser::primary() {
    const Lexeme::Kind kind = peek().kind;
    if (kind == Lexeme::Kind::Name) return word();
    if (kind == Lexeme::Kind::Integer || kind == Lexeme::Kind::Float) return number();
    if (kind == Lexeme::Kind::String) {
        std::string text;
        while (peek().kind == Lexeme::Kind::String) text += next().text;
        return constant(Text(text));
    }
    if (accept("(")) {
        const Expression* inner = sees(")") ? make(Kind::Tuple) : tuple();
        expect(")");
        return inner;
    }
    if (!sees("[") && !sees("{")) throwUnexpected();
    Expression* node = make(next().text == "[" ? Kind::List : Kind::Dict);
    commaSeparated(node->kind == Kind::List ? "]" : "}", [&] {
        node->operands.push_back(expression());
        if (node->kind == Kind::List) return;
        expect(":");
        node->operands.push_back(expression());
    });
    return node;
}

const Expression* ExpressionParser::word() {
    if (accept("true") || accept("True")) return constant(true);
    if (accept("false") || accept("False")) return constant(false);
    if (accept("none") || accept("None")) return constant(None{});
    mentioned_.caller |= sees("caller");
    mentioned_.varargs |= sees("varargs");
    mentioned_.kwargs |= sees("kwargs");
    return make(Kind::Variable, {}, expectName());
}

const Expression* ExpressionParser::number() {
    const Lexeme& lexeme = next();
    const std::string& text = lexeme.text;
    const auto read = [&](auto value, size_t skipped, auto... base) {
        const auto [end, status] =
            std::from_chars(text.data() + skipped, text.data() + text.size(), value, base...);
        if (status != std::errc() || end != text.data() + text.size()) {
            throw Error("The number {} is out of range.", text.substr(0, maxNameBytes));
        }
        return constant(value);
    };
    if (lexeme.kind == Lexeme::Kind::Float) return read(0.0, 0);
    const char prefix = static_cast<char>(text[1] | 0x20);
    const int base = prefix == 'x' ? 16 : prefix == 'o' ? 8 : prefix == 'b' ? 2 : 10;
    return read(int64_t{0}, base == 10 ? 0 : 2, base);
}

}  // namespace qs::text::jinja
