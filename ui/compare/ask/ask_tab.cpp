#include "compare/ask/ask_tab.h"

#include <QKeyEvent>
#include <QMenu>
#include <QPlainTextEdit>

#include "ask/stored_chats.h"
#include "common/texts.h"
#include "common/widgets.h"
#include "compare/ask/reply_row.h"
#include "compare/parts.h"

namespace qs::ui {
namespace {

constexpr size_t mostChatsListed = 20;
constexpr int mostPromptLines = 4;

}  // namespace

AskTab::AskTab(Jobs& jobs, Lineup& lineup, Runner& runner)
    : lineup_(lineup),
      runner_(runner),
      asker_(lineup, runner, this),
      prompt_(new QPlainTextEdit),
      button_(makeButton({}, "primary")),
      asked_(makeLine({}, "muted")),
      followsUp_(makeToggle(tr("Follow up"))),
      onlySelected_(makeToggle({})),
      listing_(jobs),
      loading_(jobs) {
    prompt_->setAccessibleName(tr("Prompt for the variants"));
    prompt_->setTabChangesFocus(true);
    prompt_->document()->setDocumentMargin(1);
    prompt_->installEventFilter(this);
    setFocusProxy(prompt_);
    const auto fitPrompt = [this] {
        const int lines = std::clamp(qRound(prompt_->document()->size().height()), 1, mostPromptLines);
        prompt_->setFixedHeight(lines * prompt_->fontMetrics().lineSpacing() + 16);
    };
    connect(prompt_, &QPlainTextEdit::textChanged, this, fitPrompt);
    fitPrompt();
    QHBoxLayout* asking = makeRow(nullptr, 0, 8);
    asking->addWidget(prompt_, 1);
    asking->addWidget(button_, 0, Qt::AlignTop);

    auto* row = new ReplyRow(asker_, lineup);
    replies_ = new NoteOr(row);
    QVBoxLayout* column = makeColumn(this, 0, 6);
    column->addLayout(asking);
    column->addLayout(makeSecondRow());
    column->addWidget(replies_, 1);

    connect(button_, &QPushButton::clicked, this, [this] { asker_.isRunning() ? runner_.stop() : submit(); });
    connect(row, &ReplyRow::blameWanted, this, &AskTab::blameWanted);
    connect(&asker_, &Asker::failed, this, &AskTab::failed);
    connect(&asker_, &Asker::roundChanged, this, &AskTab::refresh);
    connect(&runner, &Runner::changed, this, &AskTab::refresh);
    connect(&lineup, &Lineup::selectionChanged, this, &AskTab::refresh);
    refresh();
}

QLayout* AskTab::makeSecondRow() {
    followsUp_->setToolTip(plainToolTip(
        tr("Keeps the conversation going. All variants go on from the selected one's reply, so that they "
           "still read the same text.")));
    onlySelected_->setToolTip(plainToolTip(tr("Asks just the variant that is selected in the table.")));
    for (QPushButton* toggle : {followsUp_, onlySelected_}) {
        setRole(toggle, "small");
        connect(toggle, &QPushButton::toggled, this, &AskTab::refresh);
    }
    QHBoxLayout* row = makeRow(nullptr, 0, 4);
    row->addWidget(asked_, 1);
    row->addWidget(followsUp_);
    row->addWidget(onlySelected_);
    row->addWidget(makeMenuButton(tr("From my chats"), [this](QMenu* menu) { fillChatMenu(menu); }, "menu"));
    return row;
}

void AskTab::showEvent(QShowEvent*) {
    // The Chat page tells of a store that cannot be read.
    listing_.start(
        {}, [](const Progress&) { return chats::Store().list(); },
        [this](const std::vector<chats::Listing>& chats) { chats_ = chats; });
}

void AskTab::hideEvent(QHideEvent*) {
    asker_.unload();
}

void AskTab::fillChatMenu(QMenu* menu) {
    if (chats_.empty()) menu->addAction(tr("You have no chats yet"))->setEnabled(false);
    for (const chats::Listing& chat : std::span(chats_).first(std::min(chats_.size(), mostChatsListed)))
        addChoice(menu, shortened(fromUtf8(chat.title), 60), false, [this, chat] { loadChat(chat); });
}

void AskTab::loadChat(const chats::Listing& chat) {
    loading_.start(
        {}, [id = chat.id](const Progress&) { return ask::storedConversation(id); },
        [this](const ask::Messages& messages) {
            asker_.clear();
            loaded_.assign(messages.begin(), messages.end() - 1);
            // Through the cursor, so that Undo brings back what was typed.
            prompt_->selectAll();
            prompt_->insertPlainText(fromUtf8(messages.back().content));
            prompt_->setFocus();
            followsUp_->setChecked(true);
            refresh();
        },
        [this](const Failure& failure) { emit failed(failure); });
}

void AskTab::chatWithSelected() {
    const ask::Round* round = asker_.round();
    if (round && prompt_->document()->isEmpty())
        prompt_->setPlainText(fromUtf8(round->questions.front().messages.back().content));
    asker_.clear();
    loaded_.clear();
    followsUp_->setChecked(true);
    onlySelected_->setChecked(true);
    prompt_->selectAll();
    prompt_->setFocus();
}

ask::Messages AskTab::earlierMessages() const {
    if (!followsUp_->isChecked()) return {};
    const ask::Round* round = asker_.round();
    if (!round) return loaded_;
    ask::Messages messages = round->questions.front().messages;
    std::string reply;
    for (size_t column = 0; column < round->columns.size(); ++column) {
        const std::string& text = round->answers[column].front().text;
        if (reply.empty() || (asker_.variantOf(column) == lineup_.selected() && !text.empty())) reply = text;
    }
    // A question that nobody answered gives way to the new one.
    reply.empty() ? messages.pop_back() : messages.push_back({"assistant", reply});
    return messages;
}

void AskTab::submit() {
    runner_.whenFree([this] {
        // An empty box asks the last question again, as one does after changing a variant.
        const bool repeats = prompt_->toPlainText().trimmed().isEmpty();
        if (lineup_.size() == 0 || (repeats && !asker_.round())) return;
        ask::Question question =
            repeats ? asker_.round()->questions.front() : ask::Question{earlierMessages()};
        if (!repeats) question.messages.push_back({"user", prompt_->toPlainText().toStdString()});
        loaded_.clear();
        prompt_->selectAll();
        prompt_->insertPlainText({});
        asker_.start({question},
                     onlySelected_->isChecked() ? std::optional(lineup_.selected()) : std::nullopt);
    });
}

void AskTab::refresh() {
    const QString selected =
        lineup_.size() > 0 ? shortened(lineup_.label(lineup_.selected()), 24) : QString();
    const bool alone = onlySelected_->isChecked();
    onlySelected_->setText(tr("Only %1").arg(plainCaption(selected)));
    button_->setText(asker_.isRunning() ? tr("Stop") : alone ? tr("Ask") : tr("Ask all"));

    const ask::Round* round = asker_.round();
    prompt_->setPlaceholderText(round   ? tr("Ask something else, or press Enter to ask the same again")
                                : alone ? tr("Talk to %1").arg(selected)
                                        : tr("Ask every variant the same thing"));
    if (round) {
        asked_->setText(
            tr("You: %1").arg(shortened(fromUtf8(round->questions.front().title()), 500).simplified()));
    } else {
        const int earlier = static_cast<int>(earlierMessages().size());
        asked_->setText(earlier > 0 ? tr("Follows %Ln earlier message(s) of your chat.", nullptr, earlier)
                                    : QString());
    }
    replies_->setNote(
        round   ? QString()
        : alone ? tr("%1 is ready to talk.").arg(selected)
                : tr("Each variant answers in a column, with the same seed. The token where it first "
                     "parts from the reference is marked, with both models' odds."));
}

bool AskTab::eventFilter(QObject* watched, QEvent* event) {
    if (event->type() != QEvent::KeyPress) return QWidget::eventFilter(watched, event);
    const auto* key = static_cast<QKeyEvent*>(event);
    if ((key->key() != Qt::Key_Return && key->key() != Qt::Key_Enter) ||
        key->modifiers().testFlag(Qt::ShiftModifier))
        return false;
    submit();
    return true;
}

}  // namespace qs::ui
