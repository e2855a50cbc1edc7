#pragma once

#include <variant>

#include "ask/endpoint.h"
#include "ask/suite.h"
#include "gguf/file.h"
#include "runtime/context_options.h"

namespace qs::ask {

struct LocalModel {
    std::shared_ptr<const gguf::File> file;
    runtime::ContextOptions context = {};
    bool operator==(const LocalModel&) const = default;
};

struct Column {
    std::string label;
    std::variant<LocalModel, Endpoint> source;

    bool isRemote() const { return std::holds_alternative<Endpoint>(source); }
};

/// The questions that were put to some columns, of which the first is the reference, and what came back.
struct Round {
    std::vector<Column> columns;
    std::vector<Question> questions;
    Settings settings = {};
    std::vector<std::vector<Answer>> answers = {};  ///< By column, then by question.
};

/// Keeps the model of a round with one column loaded, so that a conversation is not read again at each turn.
struct Resident {
    LocalModel model;
    Settings settings;
    std::shared_ptr<Respondent> respondent;
};

/// Called whenever an answer grows or ends: on any thread, but never on two at once.
using AnswerHandler = std::function<void(size_t column, size_t question, const Answer& answer)>;

/// Fills in the answers. Models on this machine are loaded one at a time, while endpoints answer alongside.
/// A column's failure is told in its answers, and a stop leaves what has come. Suites come without odds.
/// Throws only for settings that are out of range.
Round askAll(Round round, const AnswerHandler& onAnswer = {}, const Progress& progress = {},
             Resident* resident = nullptr);

}  // namespace qs::ask
