#include "chat/chat_page.h"

#include <QAction>
#include <QLocale>

#include "base/units.h"
#include "chat/chat_panel.h"
#include "chat/composer.h"
#include "chat/transcript.h"
#include "chat/turn_view.h"
#include "common/notice.h"
#include "common/services.h"
#include "common/texts.h"
#include "common/widgets.h"

namespace qs::ui {
namespace {

QStringList toList(const std::vector<std::string>& names) {
    QStringList list;
    for (const std::string& name : names) list << fromUtf8(name);
    return list;
}

}  // namespace

ChatPage::ChatPage(Services& services)
    : workspace_(services.workspace),
      session_(services.jobs),
      newChat_(addAction(tr("&New chat"), QKeySequence::New, this, &ChatPage::startOver)),
      stop_(addAction(tr("&Stop the reply"), Qt::Key_Escape, &session_, &ChatSession::stop)),
      transcript_(new Transcript),
      notice_(new Notice(u"chatNotice"_qs, Notice::Dismissal::Never)),
      composer_(new Composer),
      panel_(new ChatPanel(newChat_)) {
    layOut();
    followSession();
    connect(&workspace_, &Workspace::currentChanged, this, &ChatPage::changeModel);
    connect(panel_, &ChatPanel::loadSettingsChanged, this, &ChatPage::useModel);
    connect(composer_, &Composer::stopRequested, &session_, &ChatSession::stop);
    connect(composer_, &Composer::submitted, this, [this](const QString& message) {
        session_.send(message, panel_->systemPrompt(), panel_->sampling());
    });
    showState();
}

void ChatPage::layOut() {
    auto* bottom = new QWidget;
    bottom->setMaximumWidth(Transcript::columnWidth);
    QVBoxLayout* stack = makeColumn(bottom, 0, 8);
    stack->addWidget(notice_);
    stack->addWidget(composer_);
    QHBoxLayout* centred = makeRow(nullptr, 0, 0);
    centred->setContentsMargins(Transcript::sideMargin, 0, Transcript::sideMargin, 0);
    centred->addStretch();
    centred->addWidget(bottom, 1);
    centred->addStretch();

    QVBoxLayout* conversation = makeColumn(nullptr, 0, 8);
    conversation->addWidget(transcript_, 1);
    conversation->addLayout(centred);
    QHBoxLayout* row = makeRow(this, gap, 4);
    row->addLayout(conversation, 1);
    row->addWidget(panel_);
    setFocusProxy(composer_);
}

void ChatPage::followSession() {
    const auto on = [this](auto signal, auto handler) { connect(&session_, signal, this, handler); };
    on(&ChatSession::stateChanged, &ChatPage::showState);
    on(&ChatSession::loaded,
       [this](const runtime::Sampling& defaults) { panel_->showLoaded(session_.contextLength(), defaults); });
    on(&ChatSession::loadFailed, [this](const Failure& failure) {
        showFailure({failure.kind, tr("Chat is not available. %1").arg(failure.text)});
        if (failure.kind != Failure::Kind::Cancelled) return;
        notice_->say(tr("Loading was cancelled."));
        notice_->offer(tr("Load the model"), [this](const QString&) { useModel(); });
    });
    on(&ChatSession::turnStarted, [this](const QString& message) {
        transcript_->addTurn(message).showWaiting(tr("Reading the prompt…"));
    });
    on(&ChatSession::promptProgressed, [this](int done, int total) {
        transcript_->lastTurn().showWaiting(
            tr("Reading the prompt: %1 of %2 tokens").arg(numberText(done), numberText(total)));
    });
    on(&ChatSession::textArrived, [this](const QString& text) { transcript_->lastTurn().append(text); });
    on(&ChatSession::turnFinished, &ChatPage::finishTurn);
    on(&ChatSession::turnBroken, [this](const Failure& failure) {
        transcript_->lastTurn().finish(joinFacts(replySource()),
                                       {tr("The reply broke off. %1").arg(failure.text)});
    });
    on(&ChatSession::turnWithdrawn, [this](const QString& message, const Failure& failure) {
        transcript_->removeLastTurn();
        composer_->restore(message);
        if (failure.kind != Failure::Kind::Cancelled) showFailure(failure);
    });
}

void ChatPage::showEvent(QShowEvent* event) {
    QWidget::showEvent(event);
    useModel();
}

void ChatPage::changeModel() {
    panel_->setModel(workspace_.current());
    if (isVisible()) return useModel();
    session_.use(nullptr, {});
}

void ChatPage::useModel() {
    session_.use(workspace_.current(), panel_->loadSettings());
}

void ChatPage::startOver() {
    session_.clear();
    transcript_->clear();
    contextUsed_ = 0;
    if (session_.state() == ChatSession::State::Ready) notice_->hide();
    showState();
    composer_->setFocus();
}

void ChatPage::showState() {
    using enum ChatSession::State;
    const ChatSession::State state = session_.state();
    if (state == Loading || state == Replying) notice_->hide();
    composer_->setMode(state == Ready      ? Composer::Mode::CanSend
                       : state == Replying ? Composer::Mode::CanStop
                                           : Composer::Mode::Waiting);
    composer_->showContext(contextUsed_, session_.contextLength());
    stop_->setEnabled(state == Replying);
    if (state == Unloaded) {
        transcript_->setPlaceholder(tr("This file is not loaded"),
                                    tr("You can still look inside it on the Explore page."));
    } else {
        transcript_->setPlaceholder(tr("Ask anything"),
                                    tr("The model runs on this computer. Nothing you write leaves it."));
    }
}

void ChatPage::showFailure(const Failure& failure) {
    notice_->say(failure.text);
    if (failure.kind == Failure::Kind::PreTokenizer) {
        notice_->offer(
            tr("Use this pre-tokenizer"), [this](const QString& name) { panel_->choosePreTokenizer(name); },
            toList(text::preTokenizerNames()));
    } else if (failure.kind == Failure::Kind::Template) {
        notice_->offer(
            tr("Use this built-in template"), [this](const QString& name) { panel_->chooseTemplate(name); },
            toList(text::builtinTemplateNames()));
    }
}

QStringList ChatPage::replySource() const {
    const LoadSettings& settings = session_.settings();
    QStringList source{shortened(fromUtf8(session_.model()->summary.recipe), 24)};
    if (!settings.builtinTemplate.isEmpty())
        source << tr("built-in template %1").arg(settings.builtinTemplate);
    if (!settings.preTokenizer.isEmpty()) source << tr("pre-tokenizer %1").arg(settings.preTokenizer);
    return source;
}

void ChatPage::finishTurn(const runtime::Reply& reply) {
    const int tokens = static_cast<int>(reply.tokens.size());
    QStringList facts = replySource();
    if (reply.finish == runtime::Finish::Stopped) facts.prepend(tr("Stopped"));
    facts << (tokens == 1 ? tr("1 token") : tr("%Ln tokens", nullptr, tokens));
    if (tokens > 1) facts << tr("%1 tok/s").arg(QLocale().toString(reply.tokensPerSecond(), 'f', 1));
    facts << tr("first token %1").arg(fromUtf8(formatSeconds(reply.firstTokenSeconds)));

    QStringList warnings;
    const int droppedTurns = (reply.droppedMessages + 1) / 2;
    if (droppedTurns > 0) {
        warnings << (droppedTurns == 1 ? tr("The oldest turn was left out to fit the context.")
                                       : tr("The oldest %Ln turns were left out to fit the context.", nullptr,
                                            droppedTurns));
    }
    if (reply.finish == runtime::Finish::ContextFull) {
        warnings << tr(
            "The context filled up, so the reply ends here. Lengthen the context or start a new chat.");
    }
    transcript_->markDropped(droppedTurns);
    transcript_->lastTurn().finish(joinFacts(facts), warnings);
    contextUsed_ = reply.promptTokens + tokens;
}

}  // namespace qs::ui
