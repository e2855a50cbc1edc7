#pragma once

#include <ctime>
#include <deque>

#include "text/jinja/arguments.h"

// What templates can call: methods, filters, tests and global functions.
namespace qs::text::jinja {

/// The method `name`, bound to `owner`.
std::optional<Value> findMethod(const Value& owner, const Text& name);

/// The filter or test is the one that `arguments` names as its callee.
Value applyFilter(const Value& subject, const Arguments& arguments);
bool applyTest(const Value& subject, const Arguments& arguments);
/// The part of the filters that works on collections.
const Builtin<Value>* findCollectionFilter(std::string_view name);

/// What raise_exception() throws: the template works, but does not accept the conversation.
class Refusal : public Error {
public:
    using Error::Error;
};

/// The global functions of one render, and the namespaces that they make.
class Globals {
public:
    explicit Globals(const std::tm& now) : now_(now) {}
    /// Undefined if there is no such function.
    Value find(const Text& name);

private:
    Value makeNamespace(const Arguments& arguments);

    std::tm now_;
    std::deque<Namespace> namespaces_;
};

}  // namespace qs::text::jinja
