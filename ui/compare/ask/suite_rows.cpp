#include "compare/ask/suite_rows.h"

#include "common/texts.h"
#include "common/theme.h"

namespace qs::ui {
namespace {

constexpr int leadingColumns = 2;

}  // namespace

SuiteRows::SuiteRows(const ask::Round& round, const SuiteRows* earlier) {
    if (earlier) {
        titles_ = earlier->titles_;
        lines_ = earlier->lines_;
    }
    for (size_t row = titles_.size(); row < round.questions.size(); ++row) {
        titles_ << shortened(fromUtf8(round.questions[row].title()), 300).simplified();
        lines_ << round.questions[row].line;
    }
    for (const std::vector<ask::Answer>& answers : round.answers) {
        std::vector<ask::Verdict>& column = verdicts_.emplace_back();
        for (size_t row = 0; row < answers.size(); ++row)
            column.push_back(round.questions[row].verdictOn(answers[row]));
    }
}

QList<TableColumn> SuiteRows::columns(const QStringList& labels) {
    QList<TableColumn> columns{{.title = tr("Line"), .digits = 5, .alignsRight = true},
                               {.title = tr("Prompt"), .digits = 24, .stretches = true}};
    for (const QString& label : labels) columns << TableColumn{shortened(label, 18), 9, label};
    return columns;
}

QString SuiteRows::text(int row, int column) const {
    if (column < leadingColumns) return column == 0 ? QString::number(lines_[row]) : titles_[row];
    return fromUtf8(ask::verdictName(verdicts_[column - leadingColumns][row]));
}

double SuiteRows::number(int row, int) const {
    return lines_[row];
}

QVariant SuiteRows::detail(int row, int column, int role) const {
    if (column == 1 && role == Qt::ToolTipRole) return plainToolTip(titles_[row]);
    if (column < leadingColumns || role != Qt::ForegroundRole) return {};
    const ask::Verdict verdict = verdicts_[column - leadingColumns][row];
    if (verdict == ask::Verdict::Pass) return colour(Token::Good);
    if (verdict == ask::Verdict::Fail) return colour(Token::Danger);
    return colour(verdict == ask::Verdict::Error ? Token::Warning : Token::Muted);
}

bool SuiteRows::holds(int row, const QString& word) const {
    for (int column = 1; column < leadingColumns + std::ssize(verdicts_); ++column) {
        if (text(row, column).contains(word, Qt::CaseInsensitive)) return true;
    }
    return false;
}

}  // namespace qs::ui
