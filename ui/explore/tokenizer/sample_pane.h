#pragma once

#include <QWidget>

#include "common/jobs.h"
#include "explore/tokenizer/vocabulary_rows.h"

class QLabel;
class QPushButton;

namespace qs::ui {

class Pager;
class SampleEditor;
class TokenStrip;

/// A text that the user types, and its tokens. The text stays when the tokenizer changes.
class SamplePane : public QWidget {
    Q_OBJECT
public:
    explicit SamplePane(Jobs& jobs);

    /// Both of the same file. The tokenizer is null while there is none to run.
    void setTokenizer(std::shared_ptr<const text::Tokenizer> tokenizer, TokenListPtr tokens);

signals:
    void tokenChosen(text::Token token);

private:
    struct Result {
        std::vector<text::Token> ids;
        QString idList;
        qsizetype characters = 0;
    };

    void tokenize();
    void showResult(std::shared_ptr<const Result> result);
    void showPart();

    std::shared_ptr<const text::Tokenizer> tokenizer_;
    TokenListPtr tokens_;
    std::shared_ptr<const Result> result_;
    SampleEditor* editor_;
    QPushButton* parsesControl_;
    QPushButton* copy_;
    QLabel* note_;
    QLabel* count_;
    TokenStrip* strip_;
    Pager* pager_;
    JobLane lane_;
};

}  // namespace qs::ui
