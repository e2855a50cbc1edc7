#include "text/jinja/loop.h"

#include "text/jinja/arguments.h"
#include "text/jinja/print.h"

namespace qs::text::jinja {

Loop::Loop(ListPointer source, int level, Condition condition, Recursion recursion)
    : source_(std::move(source)),
      level_(level),
      condition_(std::move(condition)),
      recursion_(std::move(recursion)) {
    Budget::spendSteps(4);
}

const Value* Loop::item(size_t index) {
    if (!condition_) {
        scanned_ = std::max(scanned_, std::min(index + 1, source_->size()));
        return index < source_->size() ? &(*source_)[index] : nullptr;
    }
    while (accepted_.size() <= index && unread() > 0) {
        const size_t candidate = scanned_++;
        if (!condition_((*source_)[candidate])) continue;
        memory_.grow(2 * sizeof(uint32_t));
        accepted_.push_back(candidate);
    }
    return index < accepted_.size() ? &(*source_)[accepted_[index]] : nullptr;
}

const Value* Loop::advance() {
    const Value* next = item(visited_);
    if (next) ++visited_;
    return next;
}

size_t Loop::length() {
    item(source_->size());
    return condition_ ? accepted_.size() : source_->size();
}

Value Loop::recurse(const Arguments& arguments) const {
    if (!recursion_) throw Error("Only a loop that is marked 'recursive' can be called.");
    return recursion_(*arguments.bind<1>("iterable")[0]);
}

Value Loop::cycle(const Arguments& arguments) const {
    const std::span<const Value> choices = arguments.positional();
    if (choices.empty()) throw Error("loop.cycle needs something to cycle through.");
    return choices[(visited_ - 1) % choices.size()];
}

bool Loop::changed(const Arguments& arguments) {
    const auto values = List::make();
    for (const Value& value : arguments.positional()) values->add(value);
    const Value seen = represent(values);
    const bool differs = seen != lastSeen_;
    lastSeen_ = seen;
    return differs;
}

Value Loop::attribute(const Value& self, const Text& name) {
    Loop& loop = *self.ifLoop();
    const std::string_view key = name.view();
    if (key == "index") return loop.visited_;
    if (key == "index0") return loop.visited_ - 1;
    if (key == "first") return loop.visited_ == 1;
    if (key == "last") return loop.item(loop.visited_) == nullptr;
    if (key == "length") return loop.length();
    if (key == "revindex") return loop.length() - loop.visited_ + 1;
    if (key == "revindex0") return loop.length() - loop.visited_;
    if (key == "depth") return loop.level_ + 1;
    if (key == "depth0") return loop.level_;
    if (key == "previtem" && loop.visited_ > 1) return *loop.item(loop.visited_ - 2);
    if (key == "nextitem" && loop.item(loop.visited_)) return *loop.item(loop.visited_);
    if (key == "cycle" || key == "changed") {
        const auto call = [self, cycles = key == "cycle"](const Arguments& arguments) {
            return cycles ? self.ifLoop()->cycle(arguments) : Value(self.ifLoop()->changed(arguments));
        };
        return Function{name, call, self.depth() + 1};
    }
    return Undefined{name, self.typeName()};
}

}  // namespace qs::text::jinja
