#include "text/jinja/value.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "text/jinja/loop.h"
#include "text/jinja/unicode.h"

namespace qs::text::jinja {
namespace {

template <class Pointer, class Variant>
auto pointee(const Variant& data) {
    const Pointer* pointer = std::get_if<Pointer>(&data);
    return pointer ? std::to_address(*pointer) : nullptr;
}

bool equalDicts(const Dict& left, const Dict& right) {
    return left.entries().size() == right.entries().size() &&
           std::all_of(left.entries().begin(), left.entries().end(), [&](const Dict::Entry& entry) {
               const Value* other = right.find(entry.first);
               return other && *other == entry.second;
           });
}

bool equalLists(const List& left, const List& right) {
    if (left.kind() != right.kind() || left.kind() == List::Kind::Generator) return false;
    if (left.kind() == List::Kind::View) throw Error("Comparing the views of two dicts is not supported.");
    return std::equal(left.begin(), left.end(), right.begin(), right.end());
}

}  // namespace

Value::Value() = default;
Value::Value(const Value& other) = default;
Value::Value(Value&& other) noexcept = default;
Value::~Value() = default;

Value& Value::operator=(Value other) noexcept {
    data_ = std::move(other.data_);
    return *this;
}

Value::Value(Undefined undefined) : data_(std::move(undefined)) {}
Value::Value(None none) : data_(none) {}
Value::Value(double number) : data_(number) {}
Value::Value(Text text) : data_(std::move(text)) {}
Value::Value(std::shared_ptr<List> list) : data_(ListPointer(std::move(list))) {}
Value::Value(std::shared_ptr<Dict> dict) : data_(DictPointer(std::move(dict))) {}
Value::Value(std::shared_ptr<Loop> loop) : data_(std::move(loop)) {}
Value::Value(Namespace* space) : data_(space) {}

Value::Value(Function function) : data_(std::make_shared<const Function>(std::move(function))) {
    Budget::spendSteps(2);
}

const List* Value::ifList() const {
    return pointee<ListPointer>(data_);
}

const Dict* Value::ifDict() const {
    return pointee<DictPointer>(data_);
}

Loop* Value::ifLoop() const {
    return pointee<std::shared_ptr<Loop>>(data_);
}

const Function* Value::ifFunction() const {
    return pointee<std::shared_ptr<const Function>>(data_);
}

Namespace* Value::ifNamespace() const {
    return pointee<Namespace*>(data_);
}

void Value::requireDefined() const {
    const Undefined* undefined = std::get_if<Undefined>(&data_);
    if (!undefined) return;
    const std::string_view name = undefined->name.view().substr(0, maxNameBytes);
    if (undefined->forbidden) {
        throw Error("'{}' would change a {}, which templates may not do.", name, undefined->ownerType);
    }
    if (undefined->ownerType) throw Error("A value of type {} has no '{}'.", undefined->ownerType, name);
    if (name.empty()) throw Error("A value is undefined.");
    throw Error("'{}' is undefined.", name);
}

void Value::throwExpected(const char* type) const {
    requireDefined();
    throw Error("Expected a value of type {}, not {}.", type, typeName());
}

int64_t Value::integer() const {
    if (!isInteger()) throwExpected("int");
    return isBool() ? std::get<bool>(data_) : std::get<int64_t>(data_);
}

double Value::number() const {
    if (!isNumber()) throwExpected("float");
    return isFloat() ? std::get<double>(data_) : static_cast<double>(integer());
}

const Text& Value::text() const {
    if (!ifText()) throwExpected("str");
    return std::get<Text>(data_);
}

const Dict& Value::dict() const {
    if (!ifDict()) throwExpected("dict");
    return *std::get<DictPointer>(data_);
}

const char* Value::typeName() const {
    static constexpr std::array listNames = {"list", "tuple", "range", "dict_view", "generator"};
    static constexpr std::array names = {"Undefined", "NoneType", "bool", "int",      "float",    "str",
                                         "list",      "dict",     "loop", "function", "Namespace"};
    static_assert(names.size() == std::variant_size_v<decltype(data_)>);
    const List* list = ifList();
    return list ? listNames[static_cast<size_t>(list->kind())] : names[data_.index()];
}

bool Value::truthy() const {
    if (isInteger()) return integer() != 0;
    if (isFloat()) return number() != 0;
    if (const Text* string = ifText()) return !string->empty();
    if (const List* list = ifList()) return !list->empty() || list->kind() == List::Kind::Generator;
    if (const Dict* map = ifDict()) return !map->entries().empty();
    return !isUndefined() && !isNone();
}

size_t Value::length() const {
    if (isUndefined()) return 0;
    if (const Text* string = ifText()) return countCharacters(string->view());
    if (const List* list = ifList(); list && list->kind() != List::Kind::Generator) return list->size();
    if (const Dict* map = ifDict()) return map->entries().size();
    if (Loop* loop = ifLoop()) return loop->length();
    throw Error("A value of type {} has no length.", typeName());
}

int Value::depth() const {
    if (const List* list = ifList()) return list->depth_;
    if (const Dict* map = ifDict()) return map->depth_;
    if (const Function* function = ifFunction()) return function->depth;
    if (const Loop* loop = ifLoop()) return loop->source()->depth_ + 1;
    return 0;
}

bool Value::isIterable() const {
    return isUndefined() || ifText() || ifList() || ifDict();
}

ListPointer Value::items() const {
    if (!isIterable()) throw Error("A value of type {} is not iterable.", typeName());
    const List* list = ifList();
    if (list && list->kind() != List::Kind::Generator) return std::get<ListPointer>(data_);
    const auto result = List::make();
    if (list) {
        while (list->consumed_ < list->size()) result->add((*list)[list->consumed_++]);
    } else if (const Dict* map = ifDict()) {
        for (const Dict::Entry& entry : map->entries()) result->add(entry.first);
    } else if (const Text* string = ifText()) {
        const Text plain = string->asMarkup(false);
        forEachCharacter(plain.view(),
                         [&](const Character& at) { result->add(plain.slice(at.begin, at.end)); });
    }
    return result;
}

void Value::putBack(size_t count) const {
    if (const List* list = ifList(); list && list->kind() == List::Kind::Generator) list->consumed_ -= count;
}

const void* Value::address() const {
    if (ifList()) return ifList();
    if (ifDict()) return ifDict();
    if (ifLoop()) return ifLoop();
    if (ifFunction()) return ifFunction();
    return ifNamespace();
}

bool Value::operator==(const Value& other) const {
    Budget::spendScan(4);
    if (ifText() && other.ifText()) {
        const std::string_view left = ifText()->view();
        const std::string_view right = other.ifText()->view();
        if (left.size() == right.size()) Budget::spendBytes(left.size());
        return left == right;
    }
    if (isInteger() && other.isInteger()) return integer() == other.integer();
    if (isNumber() && other.isNumber()) return number() == other.number();
    if (data_.index() != other.data_.index()) return false;
    if (address() == other.address()) return true;
    if (ifList()) return equalLists(*ifList(), *other.ifList());
    return ifDict() && equalDicts(dict(), other.dict());
}

bool Value::isSameObject(const Value& other) const {
    return data_.index() == other.data_.index() && !isUndefined() && address() == other.address() &&
           *this == other;
}

size_t Value::hash() const {
    Budget::spendSteps(1);
    if (const Text* string = ifText()) {
        Budget::spendBytes(string->size());
        return std::hash<std::string_view>()(string->view());
    }
    if (isNumber()) return std::hash<double>()(number());
    const List* list = ifList();
    if (ifDict() || (list && list->kind() != List::Kind::Tuple)) {
        throw Error("A value of type {} cannot be a key.", typeName());
    }
    if (!list) return std::hash<const void*>()(address());
    size_t combined = 0;
    for (const Value& item : *list) combined = combined * 31 + item.hash();
    return combined;
}

}  // namespace qs::text::jinja
