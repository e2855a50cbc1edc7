#include "compare/ask/reply_row.h"

#include "common/texts.h"
#include "common/widgets.h"
#include "compare/ask/asker.h"
#include "compare/ask/reply_column.h"
#include "compare/parts.h"
#include "text/thinking.h"

namespace qs::ui {
namespace {

constexpr size_t mostEarlierMessages = 20;
constexpr qsizetype longestMessage = 4000;

/// Empty for a conversation of one turn, whose question is shown elsewhere.
QString preambleOf(const ask::Messages& messages) {
    if (messages.size() < 3) return {};
    QString preamble;
    for (const text::ChatMessage& each :
         std::span(messages).last(std::min(messages.size(), mostEarlierMessages))) {
        if (each.role == "system") continue;
        const std::string_view words =
            each.role == "user" ? std::string_view(each.content) : text::splitThinking(each.content).answer;
        const QString said = shortened(fromUtf8(words), longestMessage);
        preamble += (each.role == "user" ? ReplyRow::tr("You: %1").arg(said) : said) + u"\n\n"_qs;
    }
    return preamble;
}

}  // namespace

ReplyRow::ReplyRow(const Asker& asker, const Lineup& lineup) : asker_(asker) {
    rebuild();
    connect(&asker, &Asker::roundChanged, this, [this] { showQuestion(0); });
    connect(&asker, &Asker::answerChanged, this, [this](size_t column, size_t question) {
        if (question == question_) refresh(column);
    });
    connect(&lineup, &Lineup::variantsChanged, this, [this] {
        for (size_t column = 0; column < columns_.size(); ++column) refresh(column);
    });
}

void ReplyRow::showQuestion(size_t question) {
    question_ = question;
    rebuild();
}

void ReplyRow::rebuild() {
    columns_.clear();
    QHBoxLayout* row = fillSideBySide(this);
    const ask::Round* round = asker_.round();
    for (size_t index = 0; round && index < round->columns.size(); ++index) {
        auto* column = new ReplyColumn(asker_.label(index), asker_.label(0));
        row->addWidget(column, 1);
        column->show();
        column->setPreamble(preambleOf(round->questions[question_].messages));
        connect(column, &ReplyColumn::blameWanted, this, [this, index] { emit blameWanted(index); });
        columns_.push_back(column);
        refresh(index);
    }
}

void ReplyRow::refresh(size_t column) {
    const ask::Answer& answer = asker_.round()->answers[column][question_];
    columns_[column]->setIcon(asker_.icon(column));
    columns_[column]->setAnswer(answer);
    const bool sharesTokens = answer.parting && answer.parting->sharedTokens;
    columns_[column]->setCanBlame(sharesTokens && asker_.variantOf(0) == 0 && asker_.variantOf(column));
}

}  // namespace qs::ui
