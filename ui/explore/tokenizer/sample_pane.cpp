#include "explore/tokenizer/sample_pane.h"

#include <QClipboard>
#include <QGuiApplication>

#include "base/arithmetic.h"
#include "base/utf8.h"
#include "common/pager.h"
#include "common/texts.h"
#include "common/widgets.h"
#include "explore/tokenizer/sample_editor.h"
#include "explore/tokenizer/token_strip.h"

namespace qs::ui {

SamplePane::SamplePane(Jobs& jobs)
    : editor_(new SampleEditor),
      parsesControl_(makeButton(tr("Parse control tokens"))),
      copy_(makeButton(tr("Copy ids"), "link")),
      note_(makeParagraph({}, "warning")),
      count_(makeParagraph({}, "muted")),
      strip_(new TokenStrip),
      pager_(new Pager(tr("Part of the tokens"))),
      lane_(jobs) {
    parsesControl_->setCheckable(true);
    parsesControl_->setToolTip(plainToolTip(
        tr("Reads a marker such as <|im_end|> as one token, as in a chat template. Otherwise it is plain "
           "text, as in a user's message.")));
    QPushButton* clear = makeButton(tr("Clear"), "link");
    editor_->setFixedHeight(7 * fontMetrics().lineSpacing());
    note_->hide();

    connect(editor_, &SampleEditor::textChanged, this, &SamplePane::tokenize);
    connect(editor_, &SampleEditor::refused, this, [this](const QString& reason) {
        note_->setText(reason);
        note_->show();
    });
    connect(parsesControl_, &QPushButton::toggled, this, &SamplePane::tokenize);
    connect(clear, &QPushButton::clicked, editor_, &SampleEditor::clearText);
    connect(copy_, &QPushButton::clicked, this,
            [this] { QGuiApplication::clipboard()->setText(result_->idList); });
    connect(pager_, &Pager::partChanged, this, &SamplePane::showPart);
    connect(strip_, &TokenStrip::tokenChosen, this, &SamplePane::tokenChosen);

    QHBoxLayout* top = makeRow();
    top->addWidget(makeLabel(tr("Try a text"), "heading"), 1);
    top->addWidget(parsesControl_);
    QHBoxLayout* facts = makeRow();
    facts->addWidget(count_, 1);
    facts->addWidget(copy_);
    facts->addWidget(clear);
    QVBoxLayout* column = makeColumn(this, 0, 8);
    column->addLayout(top);
    column->addWidget(editor_);
    column->addWidget(note_);
    column->addLayout(facts);
    column->addWidget(strip_, 1);
    column->addWidget(pager_);
    showResult(nullptr);
}

void SamplePane::setTokenizer(std::shared_ptr<const text::Tokenizer> tokenizer, TokenListPtr tokens) {
    tokenizer_ = std::move(tokenizer);
    tokens_ = std::move(tokens);
    showResult(nullptr);
    tokenize();
}

void SamplePane::tokenize() {
    lane_.abandon();
    note_->setText(tr("This text is long, so only its start is shown. Clear it to type again."));
    note_->setVisible(editor_->isAbridged());
    if (!tokenizer_) return;
    lane_.start(
        editor_->isAbridged() ? tr("Tokenizing…") : QString(),
        [tokenizer = tokenizer_, sample = editor_->wholeText(),
         parsesControl = parsesControl_->isChecked()](const Progress& progress) {
            const std::string bytes = sample.toStdString();
            auto result = std::make_shared<Result>();
            result->ids = tokenizer->encode(bytes, parsesControl);
            progress.throwIfCancelled();
            result->characters =
                std::ssize(bytes) - std::count_if(bytes.begin(), bytes.end(), continuesCharacter);
            for (const text::Token id : result->ids) result->idList.append(QString::number(id)).append(u", ");
            result->idList = u'[' + result->idList.chopped(result->ids.empty() ? 0 : 2) + u']';
            return result;
        },
        [this](const std::shared_ptr<Result>& result) { showResult(result); },
        [this](const Failure& failure) {
            showResult(nullptr);
            count_->setText(failure.text);
        });
}

void SamplePane::showResult(std::shared_ptr<const Result> result) {
    result_ = std::move(result);
    const int count = result_ ? static_cast<int>(result_->ids.size()) : 0;
    const int characters = result_ ? static_cast<int>(result_->characters) : 0;
    count_->setText(
        result_ ? joinFacts({count == 1 ? tr("1 token") : tr("%Ln tokens", nullptr, count),
                             characters == 1 ? tr("1 character") : tr("%Ln characters", nullptr, characters)})
                : QString());
    copy_->setVisible(count > 0);
    pager_->setParts(divideUp<size_t>(count, TokenStrip::tokensPerPart));
    showPart();
}

void SamplePane::showPart() {
    if (!result_) return strip_->clear();
    strip_->setTokens(*tokens_, result_->ids, pager_->part());
}

}  // namespace qs::ui
