#include "ask/ask_all.h"

#include <mutex>
#include <thread>

#include "ask/local.h"
#include "ask/parting.h"
#include "ask/remote.h"

namespace qs::ask {
namespace {

/// An endpoint that fails this often in a row is not sent the rest of a suite.
constexpr int mostRemoteFailures = 3;

/// Runs `work`, and has `answer` say so if that is stopped or fails.
void attempt(Answer& answer, const std::function<void()>& work) {
    try {
        work();
    } catch (const Cancelled&) {
        answer.ending = Ending::Stopped;
    } catch (const std::bad_alloc&) {
        answer.ending = Ending::Failed;
        answer.failure = message("Out of memory. Close other programs, or use a shorter context.");
    } catch (const text::TemplateError& error) {
        answer.ending = Ending::Failed;
        answer.failure = message("{} Choose a template to use in its place.", error.what());
    } catch (const std::exception& error) {
        answer.ending = Ending::Failed;
        answer.failure = error.what();
    }
}

class Asking {
public:
    Asking(const Round& round, const AnswerHandler& onAnswer, Resident* resident)
        : round_(round),
          onAnswer_(onAnswer),
          resident_(resident),
          traces_(round.columns.size(), std::vector<Trace>(round.questions.size())) {}

    void askColumn(size_t column, const Progress& progress) {
        Answer remaining;  // What is said of the questions that are not put.
        std::shared_ptr<Respondent> respondent;
        attempt(remaining, [&] { respondent = load(round_.columns[column], progress); });
        const size_t count = round_.questions.size();
        int failures = 0;
        for (size_t question = 0; question < count; ++question) {
            Trace trace{remaining, {}};
            if (remaining.ending == Ending::Pending)
                attempt(trace.answer, [&] { ask(*respondent, column, question, trace, progress); });
            if (trace.answer.complete())
                trace.answer.fault = round_.questions[question].faultOf(trace.answer);
            failures = trace.answer.ending == Ending::Failed ? failures + 1 : 0;
            if (round_.columns[column].isRemote() && failures == mostRemoteFailures) {
                remaining.ending = Ending::Failed;
                remaining.failure = trace.answer.failure;
            }
            keep(column, question, std::move(trace));
        }
    }

    std::vector<std::vector<Answer>> takeAnswers() {
        std::vector<std::vector<Answer>> answers(traces_.size());
        for (size_t column = 0; column < traces_.size(); ++column) {
            for (Trace& trace : traces_[column]) answers[column].push_back(std::move(trace.answer));
        }
        return answers;
    }

private:
    std::shared_ptr<Respondent> load(const Column& column, const Progress& progress) const {
        progress.update(message("Loading {}", column.label), 0, 0);
        const Settings& settings = round_.settings;
        if (column.isRemote()) return std::make_shared<Remote>(std::get<Endpoint>(column.source), settings);
        const auto& model = std::get<LocalModel>(column.source);
        if (resident_ && resident_->model == model && resident_->settings == settings)
            return resident_->respondent;
        if (resident_) *resident_ = {};
        auto local = std::make_shared<Local>(model.file, model.context, settings, progress);
        if (resident_) *resident_ = {model, settings, local};
        return local;
    }

    void ask(Respondent& respondent, size_t column, size_t question, Trace& trace, const Progress& progress) {
        const size_t count = round_.questions.size();
        progress.update(message("Asking {}", round_.columns[column].label), column * count + question,
                        round_.columns.size() * count);
        const auto onText = [&] {
            const std::lock_guard lock(mutex_);
            // An endpoint's odds are only known to be sound at the end.
            if (!trace.answer.parting && !round_.columns[column].isRemote()) compare(column, question, trace);
            if (onAnswer_) onAnswer_(column, question, trace.answer);
        };
        respondent.reply(round_.questions[question].messages, count == 1 && round_.columns.size() > 1, trace,
                         onText, progress);
    }

    void compare(size_t column, size_t question, Trace& trace) const {
        const Trace& reference = traces_[0][question];
        if (column == 0 || reference.answer.ending == Ending::Pending) return;
        trace.answer.parting = findParting(reference, trace);
        trace.answer.sameAsReference = trace.answer.complete() && reference.answer.complete() &&
                                       trace.answer.text == reference.answer.text;
    }

    /// The reference's answer may come after others, which are then compared with it.
    void keep(size_t column, size_t question, Trace trace) {
        const std::lock_guard lock(mutex_);
        traces_[column][question] = std::move(trace);
        for (size_t each = column; each < (column == 0 ? traces_.size() : column + 1); ++each) {
            Trace& kept = traces_[each][question];
            if (kept.answer.ending == Ending::Pending) continue;
            compare(each, question, kept);
            if (each > 0 && traces_[0][question].answer.ending != Ending::Pending) kept.steps = {};
            if (onAnswer_) onAnswer_(each, question, kept.answer);
        }
    }

    const Round& round_;
    const AnswerHandler& onAnswer_;
    Resident* resident_;
    std::mutex mutex_;
    std::vector<std::vector<Trace>> traces_;
};

}  // namespace

Round askAll(Round round, const AnswerHandler& onAnswer, const Progress& progress, Resident* resident) {
    validate(round.settings);
    const bool isAlone = round.columns.size() == 1;
    if (resident && !isAlone) *resident = {};
    Asking asking(round, onAnswer, isAlone ? resident : nullptr);
    std::vector<std::jthread> remotes;
    for (size_t column = 0; column < round.columns.size(); ++column) {
        if (round.columns[column].isRemote())
            remotes.emplace_back([&, column] { asking.askColumn(column, {.stop = progress.stop}); });
    }
    for (size_t column = 0; column < round.columns.size(); ++column) {
        if (!round.columns[column].isRemote()) asking.askColumn(column, progress);
    }
    remotes.clear();
    round.answers = asking.takeAnswers();
    // After a failure, such as a lost GPU, only loading again can help.
    if (resident && isAlone && std::ranges::count(round.answers[0], Ending::Failed, &Answer::ending) > 0)
        *resident = {};
    return round;
}

}  // namespace qs::ask
