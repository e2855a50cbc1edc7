#include "chat/chat_panel.h"

#include <QComboBox>
#include <QPlainTextEdit>
#include <QScrollArea>

#include "chat/budget/budget_panel.h"
#include "chat/budget/live_view.h"
#include "chat/budget/planner.h"
#include "chat/budget/where_line.h"
#include "chat/sampling_form.h"
#include "common/texts.h"
#include "common/widgets.h"

namespace qs::ui {

ChatPanel::ChatPanel(const ChatSession& session, Planner& planner)
    : session_(session),
      planner_(planner),
      memory_(makeColumn(nullptr, 0, 6)),
      sampling_(new SamplingForm),
      systemPrompt_(new QPlainTextEdit),
      template_(new QComboBox),
      preTokenizer_(new QComboBox) {
    setRole(this, "card");
    setAccessibleName(tr("Chat settings"));
    setFixedWidth(fontMetrics().horizontalAdvance(u'0') * 46);

    systemPrompt_->setAccessibleName(tr("System prompt"));
    systemPrompt_->setPlaceholderText(
        tr("How the model should behave. Leave this empty for its own default."));
    systemPrompt_->setTabChangesFocus(true);
    systemPrompt_->setFixedHeight(fontMetrics().lineSpacing() * 4 + 22);

    auto* content = new QWidget;
    QVBoxLayout* column = makeColumn(content, gap, 6);
    column->setContentsMargins(gap, 8, gap, 8);
    column->addLayout(memory_, 1);
    addFolded(column, tr("Sampling"), sampling_);
    addFolded(column, tr("System prompt"), systemPrompt_);
    addFolded(column, tr("Prompt format"), makeFormatChoices());
    column->addStretch();

    auto* scroller = new QScrollArea;
    scroller->setWidgetResizable(true);
    scroller->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    scroller->setFocusPolicy(Qt::NoFocus);
    scroller->setWidget(content);
    QVBoxLayout* outer = makeColumn(this, 0, 0);
    outer->addWidget(scroller, 1);
    outer->addWidget(new WhereLine(session));
    connect(&session, &ChatSession::loaded, this,
            [this] { sampling_->setDefaults(session_.running()->defaults); });
}

void ChatPanel::showEvent(QShowEvent*) {
    if (memory_->count() > 0) return;
    auto* budget = new BudgetPanel(planner_);
    memory_->addWidget(budget);
    memory_->addWidget(new LiveView(session_, planner_.watch()), 1);
    addFolded(memory_, tr("Memory options"), budget->moreOptions());
    orderTabs(memory_->parentWidget());
}

QWidget* ChatPanel::makeFormatChoices() {
    auto* part = new QWidget;
    QVBoxLayout* column = makeColumn(part, 0, 5);
    const auto addChoice = [&](QComboBox* box, const QString& caption,
                               const std::vector<std::string>& names) {
        box->setAccessibleName(caption);
        ignoreWheel(box);
        box->addItem(tr("From the file"), QString());
        for (const std::string& name : names)
            box->addItem(tr("Built-in: %1").arg(fromUtf8(name)), fromUtf8(name));
        connect(box, &QComboBox::currentIndexChanged, this, &ChatPanel::formatChanged);
        column->addWidget(makeLabel(caption));
        column->addWidget(box);
    };
    addChoice(template_, tr("Chat template"), text::builtinTemplateNames());
    addChoice(preTokenizer_, tr("Pre-tokenizer"), text::preTokenizerNames());
    return part;
}

LoadSettings ChatPanel::loadSettings(const runtime::ContextOptions& context) const {
    return {context, preTokenizer_->currentData().toString(), template_->currentData().toString()};
}

const runtime::Sampling& ChatPanel::sampling() const {
    return sampling_->sampling();
}

QString ChatPanel::systemPrompt() const {
    return systemPrompt_->toPlainText();
}

void ChatPanel::resetFormat() {
    const QSignalBlocker quiet(this);
    template_->setCurrentIndex(0);
    preTokenizer_->setCurrentIndex(0);
}

void ChatPanel::choosePreTokenizer(const QString& name) {
    preTokenizer_->setCurrentIndex(preTokenizer_->findData(name));
}

void ChatPanel::chooseTemplate(const QString& name) {
    template_->setCurrentIndex(template_->findData(name));
}

}  // namespace qs::ui
