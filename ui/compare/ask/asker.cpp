#include "compare/ask/asker.h"

#include "common/texts.h"
#include "common/theme.h"
#include "compare/parts.h"

namespace qs::ui {

Asker::Asker(Lineup& lineup, Runner& runner, QObject* parent)
    : QObject(parent), lineup_(lineup), runner_(runner) {
    connect(&lineup, &Lineup::variantsChanged, this, [this] {
        const auto remains = [this](const Entry& entry) { return lineup_.indexOf(entry).has_value(); };
        if (std::none_of(entries_.begin(), entries_.end(), remains)) clear();
    });
    // An endpoint that is removed must be sent nothing more.
    connect(&lineup, &Lineup::endpointsChanged, this, [this] {
        const auto isGone = [this](const ask::Column& column) {
            return column.isRemote() &&
                   std::ranges::count(lineup_.endpoints(), std::get<ask::Endpoint>(column.source)) == 0;
        };
        if (isRunning() && round_ && std::ranges::any_of(round_->columns, isGone)) runner_.stop();
    });
    connect(&runner, &Runner::changed, this, [this] {
        if (!runner_.runsFor(nullptr) && !isRunning()) unload();
    });
}

std::optional<size_t> Asker::variantOf(size_t column) const {
    return column < entries_.size() ? lineup_.indexOf(entries_[column]) : std::nullopt;
}

QString Asker::label(size_t column) const {
    return round_ ? shortened(fromUtf8(round_->columns[column].label), 60).simplified() : QString();
}

QIcon Asker::icon(size_t column) const {
    if (column >= entries_.size()) return themedIcon(u"cloud"_qs);
    const std::optional<size_t> variant = variantOf(column);
    return swatchIcon(variant ? lineup_.colourOf(*variant) : colour(Token::Faint));
}

void Asker::unload() {
    if (resident_) QThreadPool::globalInstance()->start([unused = std::move(resident_)] {});
}

void Asker::clear() {
    unload();
    runner_.abandon(this);
    round_.reset();
    entries_.clear();
    emit roundChanged();
}

void Asker::start(std::vector<ask::Question> questions, std::optional<size_t> only) {
    ask::Round round{{}, std::move(questions), lineup_.settings()};
    entries_.clear();
    for (size_t index = 0; index < lineup_.size(); ++index) {
        if (only && index != *only) continue;
        const Entry& entry = entries_.emplace_back(lineup_.entries()[index]);
        round.columns.push_back(
            {lineup_.headers().facts[index].label,
             ask::LocalModel{entry.model->file, {.length = lineup_.contextLength(), .cache = entry.cache}}});
    }
    for (const ask::Endpoint& endpoint : lineup_.endpoints()) {
        if (!only) round.columns.push_back({endpoint.label(), endpoint});
    }
    round_.emplace(round).answers.assign(round.columns.size(),
                                         std::vector<ask::Answer>(round.questions.size()));
    if (only && !resident_) resident_ = std::make_shared<ask::Resident>();

    const auto show = [this](size_t column, size_t question, const ask::Answer& answer) {
        if (round_) round_->answers[column][question] = answer;
        emit answerChanged(column, question);
    };
    runner_.start(
        this, tr("Asking"),
        [round, show, resident = resident_](const Runner::Post& post, const Progress& progress) {
            const auto onAnswer = [&](size_t column, size_t question, const ask::Answer& answer) {
                post(column * round.questions.size() + question, [=] { show(column, question, answer); });
            };
            ask::askAll(round, onAnswer, progress, resident.get());
            return true;
        },
        [](bool) {},
        [this](const Failure& failure) {
            clear();
            emit failed(failure);
        });
    emit roundChanged();
}

}  // namespace qs::ui
