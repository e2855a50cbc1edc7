#include "ask/parting.h"

#include <algorithm>

#include "base/utf8.h"

namespace qs::ask {
namespace {

/// The start of the first character that differs.
std::optional<size_t> firstDifference(const Answer& reference, const Answer& variant) {
    const std::string& ours = variant.text;
    const std::string& theirs = reference.text;
    size_t at = std::mismatch(ours.begin(), ours.end(), theirs.begin(), theirs.end()).first - ours.begin();
    if (at == ours.size() && (at == theirs.size() || variant.ending != Ending::Finished)) return std::nullopt;
    if (at == theirs.size() && reference.ending != Ending::Finished) return std::nullopt;
    while (at > 0 && continuesCharacter(ours[at])) --at;
    return at;
}

/// Ids mean nothing across vocabularies, so they decide only between tokens that have no text.
bool alike(const Choice& first, const Choice& second) {
    if (first.endsReply || second.endsReply) return first.endsReply == second.endsReply;
    return first.piece == second.piece && (!first.piece.empty() || first.token == second.token);
}

std::optional<Odds> oddsAt(const Step* step, const Choice& choice) {
    if (!step) return std::nullopt;
    if (alike(step->chosen, choice)) return Odds{step->chosen.probability};
    for (const Choice& other : step->likeliest) {
        if (alike(other, choice)) return Odds{other.probability};
    }
    if (step->likeliest.empty()) return std::nullopt;
    return Odds{step->likeliest.back().probability, true};
}

/// The first step that starts at `offset`, or null.
const Step* stepAt(const Trace& trace, size_t offset) {
    const auto found = std::partition_point(trace.steps.begin(), trace.steps.end(),
                                            [&](const Step& step) { return step.offset < offset; });
    return found != trace.steps.end() && found->offset == offset ? &*found : nullptr;
}

/// Whether a token begins there, as far as the trace tells.
bool isBoundary(const Trace& trace, size_t offset) {
    const std::string& text = trace.answer.text;
    if (continuesCharacter(text[offset])) return false;
    return trace.steps.empty() || offset == text.size() || stepAt(trace, offset);
}

std::optional<std::vector<text::Token>> sharedTokens(const Trace& reference, const Trace& variant,
                                                     const Step* expected, const Step* taken) {
    const size_t count = taken - variant.steps.data();
    if (expected - reference.steps.data() != taken - variant.steps.data()) return std::nullopt;
    if (expected->chosen.token < 0 || taken->chosen.token < 0) return std::nullopt;
    if (reference.answer.droppedMessages + variant.answer.droppedMessages > 0) return std::nullopt;
    std::vector<text::Token> tokens;
    for (size_t index = 0; index < count; ++index) {
        tokens.push_back(variant.steps[index].chosen.token);
        if (tokens.back() != reference.steps[index].chosen.token) return std::nullopt;
    }
    return tokens;
}

}  // namespace

std::optional<Parting> findParting(const Trace& reference, const Trace& variant) {
    const std::optional<size_t> difference = firstDifference(reference.answer, variant.answer);
    if (!difference) return std::nullopt;
    size_t offset = *difference;
    while (offset > 0 && !(isBoundary(reference, offset) && isBoundary(variant, offset))) --offset;

    const Step* expected = stepAt(reference, offset);
    const Step* taken = stepAt(variant, offset);
    // Two characters of several tokens each may begin with the same one.
    while (expected && taken && expected != &reference.steps.back() && taken != &variant.steps.back() &&
           taken->chosen.piece.empty() && alike(expected->chosen, taken->chosen)) {
        ++expected;
        ++taken;
    }

    const std::string& text = variant.answer.text;
    size_t end = std::max(*difference + 1, offset + (taken ? taken->chosen.piece.size() : 0));
    if (!taken) end = text.find_first_of(" \n", end);
    end = std::min(end, text.size());
    while (continuesCharacter(text[end])) ++end;

    Parting parting{offset, end - offset, taken ? static_cast<int>(taken - variant.steps.data()) + 1 : 0};
    const auto forkOf = [&](const Step& step) {
        return Fork{step.chosen, oddsAt(expected, step.chosen), oddsAt(taken, step.chosen)};
    };
    if (taken) parting.taken = forkOf(*taken);
    if (expected) parting.expected = forkOf(*expected);
    if (taken && expected) parting.sharedTokens = sharedTokens(reference, variant, expected, taken);
    return parting;
}

}  // namespace qs::ask
