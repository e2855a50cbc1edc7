#include "chat/settings/chat_panel.h"

#include <QPlainTextEdit>
#include <QScrollArea>

#include "chat/budget/budget_panel.h"
#include "chat/budget/live_view.h"
#include "chat/budget/planner.h"
#include "chat/budget/where_line.h"
#include "chat/dialogue.h"
#include "chat/message_box.h"
#include "chat/settings/format_form.h"
#include "chat/settings/preset_row.h"
#include "chat/settings/sampling_form.h"
#include "common/services.h"
#include "common/texts.h"
#include "common/widgets.h"

namespace qs::ui {

ChatPanel::ChatPanel(Services& services, const ChatSession& session, Planner& planner, Archive& archive,
                     Dialogue& dialogue)
    : session_(session),
      planner_(planner),
      dialogue_(dialogue),
      memory_(makeColumn(new QWidget, 0, 6)),
      sampling_(new SamplingForm),
      systemPrompt_(new QPlainTextEdit),
      format_(new FormatForm(services.jobs)) {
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
    column->addWidget(memory_->parentWidget(), 1);
    const auto showMemory = [this, &services] {
        memory_->parentWidget()->setVisible(services.workspace.current() != nullptr);
    };
    connect(&services.workspace, &Workspace::currentChanged, this, showMemory);
    showMemory();
    column->addWidget(new PresetRow(archive, dialogue));
    samplingHeading_ = addFolded(column, {}, sampling_);
    systemHeading_ = addFolded(column, {}, systemPrompt_);
    formatHeading_ = addFolded(column, {}, format_);
    column->addStretch();

    auto* scroller = new QScrollArea;
    scroller->setWidgetResizable(true);
    scroller->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    scroller->setFocusPolicy(Qt::NoFocus);
    scroller->setWidget(content);
    for (const auto& [heading, body] : {std::pair<QPushButton*, QWidget*>(samplingHeading_, sampling_),
                                        {systemHeading_, systemPrompt_},
                                        {formatHeading_, format_}}) {
        connect(heading, &QPushButton::clicked, this, [scroller, unfolded = body] {
            // Once the layout has made room for it.
            QTimer::singleShot(30, scroller, [=] {
                if (unfolded->isVisible()) scroller->ensureVisible(0, unfolded->geometry().bottom(), 0, gap);
            });
        });
    }
    QVBoxLayout* outer = makeColumn(this, 0, 0);
    outer->addWidget(scroller, 1);
    outer->addWidget(new WhereLine(session));

    connect(&session, &ChatSession::loaded, this, &ChatPanel::showSettings);
    connect(&dialogue, &Dialogue::settingsChanged, this, &ChatPanel::showSettings);
    connect(sampling_, &SamplingForm::edited, this, [this](const std::optional<runtime::Sampling>& own) {
        chats::Settings settings = dialogue_.chat()->header.settings;
        settings.sampling = own;
        dialogue_.setSettings(settings);
    });
    connect(systemPrompt_, &QPlainTextEdit::textChanged, this, [this] {
        chats::Settings settings = dialogue_.chat()->header.settings;
        settings.systemPrompt = typedText(*systemPrompt_).toStdString();
        dialogue_.setSettings(settings);
    });
    connect(format_, &FormatForm::edited, &dialogue, &Dialogue::setFormat);
    connect(format_, &FormatForm::failed, this, &ChatPanel::failed);
    showSettings();
}

void ChatPanel::showEvent(QShowEvent*) {
    if (memory_->count() > 0) return;
    auto* budget = new BudgetPanel(planner_);
    memory_->addWidget(budget);
    memory_->addWidget(new LiveView(session_, planner_.watch()), 1);
    addFolded(memory_, tr("Memory options"), budget->moreOptions());
    orderTabs(memory_->parentWidget()->parentWidget());
}

void ChatPanel::showSettings() {
    const chats::Settings& settings = dialogue_.chat()->header.settings;
    const chats::Format format = dialogue_.format();
    sampling_->showSampling(settings.sampling,
                            session_.running() ? session_.running()->defaults : runtime::Sampling());
    if (const QString prompt = fromUtf8(settings.systemPrompt); prompt != typedText(*systemPrompt_)) {
        const QSignalBlocker quiet(systemPrompt_);
        systemPrompt_->setPlainText(prompt);
    }
    format_->showFormat(format);
    // So that a folded section cannot hide a setting.
    const auto name = [](QPushButton* heading, const QString& title, bool isSet) {
        heading->setText(isSet ? tr("%1 (set)").arg(title) : title);
    };
    name(samplingHeading_, tr("Sampling"), settings.sampling.has_value());
    name(systemHeading_, tr("System prompt"), !settings.systemPrompt.empty());
    name(formatHeading_, tr("Prompt format"), format != chats::Format());
}

}  // namespace qs::ui
