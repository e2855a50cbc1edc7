#include <algorithm>
#include <utility>

#include "text/jinja/expression_parser.h"

namespace qs::text::jinja {
namespace {

/// The grammar of tags. Set blocks, filter blocks, macros and call blocks become expressions that hold a
/// body.
class Parser : ExpressionParser {
public:
    Parser(std::string_view source, Program& program, int& line) : ExpressionParser(source, program, line) {}

    void run() { program_.body = statementsUntil({}); }

private:
    using Tag = Statement::Kind;

    struct Opening {
        std::string name;
        int line = 0;
    };

    Statement* add(Tag kind, const Expression* value = nullptr, const Expression* target = nullptr) {
        Statement& statement = program_.statements.emplace_back();
        statement.kind = kind;
        statement.line = value ? value->line : line_;
        statement.value = value;
        statement.target = target;
        return &statement;
    }

    /// Stops at the end of the template, or before a tag's name if it is one of `closers`.
    Body statementsUntil(std::initializer_list<std::string_view> closers) {
        const DepthGuard guard(depth_, maxSyntaxDepth);
        Body body;
        while (peek().kind != Lexeme::Kind::End) {
            const Lexeme& lexeme = next();
            if (lexeme.kind == Lexeme::Kind::Data) {
                body.push_back(add(Tag::Print, constant(Text(lexeme.text))));
            } else if (lexeme.kind == Lexeme::Kind::PrintStart) {
                body.push_back(add(Tag::Print, tuple()));
                expect("}}");
            } else if (std::any_of(closers.begin(), closers.end(), [&](auto name) { return sees(name); })) {
                break;
            } else {
                body.push_back(tag());
                expect("%}");
            }
        }
        return body;
    }

    /// Ends the current tag and reads what follows, through the end tag's name or up to one of the others.
    Body block(const Opening& opening, std::string_view middle = {}, std::string_view other = {}) {
        accept(":");
        expect("%}");
        const std::string end = "end" + opening.name;
        Body body = statementsUntil({end, middle, other});
        if (peek().kind == Lexeme::Kind::End) {
            line_ = opening.line;
            throw Error("'{}' is never closed with '{}'.", opening.name, end);
        }
        return body;
    }

    Body wholeBlock(const Opening& opening) {
        Body body = block(opening);
        expect("end" + opening.name);
        return body;
    }

    /// A body that renders to a string of its own, which `break` and `continue` cannot leave.
    Body detachedBlock(const Opening& opening) {
        const bool inLoop = std::exchange(inLoop_, false);
        Body body = wholeBlock(opening);
        inLoop_ = inLoop;
        return body;
    }

    const Statement* tag() {
        const Opening opening{std::string(expectName().view()), line_};
        const std::string& name = opening.name;
        if (name == "if") return conditional(opening);
        if (name == "for") return loop(opening);
        if (name == "set") return assignment(opening);
        if (name == "with") return with(opening);
        if (name == "call") return callBlock(opening);
        if (name == "print") return add(Tag::Print, expression());
        if (name == "generation" || name == "filter")
            return add(Tag::Print, capture(opening, name == "filter"));
        if (name == "macro") {
            const Text macroName = expectName();
            Expression* node = signature(macroName);
            return add(Tag::Set, withBody(node, opening), make(Kind::Variable, {}, macroName));
        }
        if (name == "break" || name == "continue") {
            if (!inLoop_) throw Error("'{}' must be directly inside a loop.", name);
            return add(name == "break" ? Tag::Break : Tag::Continue);
        }
        if (name.starts_with("end") || name == "else" || name == "elif")
            throw Error("Did not expect '{}' here.", name);
        throw Error("The tag '{}' is not supported.", name);
    }

    const Statement* conditional(const Opening& opening) {
        Statement* statement = add(Tag::If);
        do {
            Statement* branch = add(Tag::Branch);
            branch->condition = tuple(false);
            branch->body = block(opening, "elif", "else");
            statement->body.push_back(branch);
        } while (accept("elif"));
        if (accept("else")) {
            Statement* branch = add(Tag::Branch);
            branch->body = block(opening);
            statement->body.push_back(branch);
        }
        expect("endif");
        return statement;
    }

    const Statement* loop(const Opening& opening) {
        Statement* statement = add(Tag::For);
        statement->target = targets();
        expect("in");
        statement->value = tuple(false);
        if (accept("if")) statement->condition = expression();
        statement->recursive = accept("recursive");
        const bool inLoop = std::exchange(inLoop_, true);
        statement->body = block(opening, "else");
        inLoop_ = inLoop && !statement->recursive;
        if (accept("else")) statement->otherwise = block(opening);
        inLoop_ = inLoop;
        expect("endfor");
        return statement;
    }

    const Expression* target() {
        const DepthGuard guard(depth_, maxSyntaxDepth);
        if (accept("(")) {
            const Expression* inner = targets();
            expect(")");
            return inner;
        }
        const Expression* variable = make(Kind::Variable, {}, expectName());
        return accept(".") ? make(Kind::Attribute, {variable}, expectName()) : variable;
    }

    const Expression* targets() {
        const Expression* first = target();
        if (!sees(",")) return first;
        Expression* node = make(Kind::Tuple, {first});
        while (accept(",") && !sees(")") && !sees("in") && !sees("=")) node->operands.push_back(target());
        return node;
    }

    const Statement* assignment(const Opening& opening) {
        const Expression* assigned = targets();
        return add(Tag::Set, accept("=") ? tuple() : capture(opening, accept("|")), assigned);
    }

    const Expression* capture(const Opening& opening, bool withFilters) {
        Expression* text = make(Kind::Capture);
        const Expression* result = text;
        for (; withFilters; withFilters = accept("|")) result = filter(result);
        text->body = detachedBlock(opening);
        return result;
    }

    const Statement* with(const Opening& opening) {
        Expression* names = make(Kind::Tuple);
        Expression* values = make(Kind::Tuple);
        while (!sees("%}")) {
            if (!names->operands.empty()) expect(",");
            names->operands.push_back(targets());
            expect("=");
            values->operands.push_back(expression());
        }
        Statement* statement = add(Tag::With, values, names);
        statement->body = wholeBlock(opening);
        return statement;
    }

    Expression* signature(const Text& name) {
        Expression* macro = make(Kind::Macro, {}, name);
        expect("(");
        commaSeparated(")", [&] {
            const Text parameter = expectName();
            macro->operands.push_back(accept("=") ? make(Kind::Keyword, {expression()}, parameter)
                                                  : make(Kind::Variable, {}, parameter));
        });
        return macro;
    }

    const Expression* withBody(Expression* macro, const Opening& opening) {
        const Expression::Accepts outer = std::exchange(mentioned_, {});
        macro->body = detachedBlock(opening);
        macro->accepts = mentioned_;
        mentioned_ = {outer.caller || mentioned_.caller, outer.varargs || mentioned_.varargs,
                      outer.kwargs || mentioned_.kwargs};
        return macro;
    }

    const Statement* callBlock(const Opening& opening) {
        const Text name("caller");
        Expression* caller = sees("(") ? signature(name) : make(Kind::Macro, {}, name);
        const Expression* plain = expression();
        if (plain->kind != Kind::Call) throw Error("'call' must be followed by a call.");
        Expression* call = make(Kind::Call, plain->operands);
        call->operands.push_back(make(Kind::Keyword, {withBody(caller, opening)}, name));
        return add(Tag::Print, call);
    }

    bool inLoop_ = false;
};

}  // namespace

std::shared_ptr<const Program> parse(std::string_view source, int& line) {
    auto program = std::make_shared<Program>();
    Parser(source, *program, line).run();
    return program;
}

}  // namespace qs::text::jinja
