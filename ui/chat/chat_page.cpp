#include "chat/chat_page.h"

#include <QAction>

#include "chat/composer.h"
#include "chat/empty_chat.h"
#include "chat/history/history_pane.h"
#include "chat/model_advice.h"
#include "chat/model_keeper.h"
#include "chat/settings/chat_panel.h"
#include "chat/settings/thinking_switch.h"
#include "chat/transcript/prompt_dialog.h"
#include "chat/transcript/transcript.h"
#include "common/services.h"
#include "common/widgets.h"

namespace qs::ui {

ChatPage::ChatPage(Services& services)
    : services_(services),
      archive_(this),
      session_(services.jobs, this),
      planner_(services, session_, this),
      dialogue_(session_, archive_, this),
      newChat_(addAction(tr("&New chat"), QKeySequence::New, &dialogue_, &Dialogue::startNew)),
      stop_(addAction(tr("&Stop the reply"), Qt::Key_Escape, &dialogue_.replier(), &Replier::stop)),
      keeper_(new ModelKeeper(services.workspace, session_, planner_, dialogue_, this)),
      history_(new HistoryPane(services, archive_, dialogue_, newChat_)),
      placeholder_(new EmptyChat(services.workspace)),
      transcript_(new Transcript(placeholder_)),
      storeNotice_(new Notice(u"storeNotice"_qs, Notice::Dismissal::ByUser)),
      notice_(new Notice(u"fileNotice"_qs, Notice::Dismissal::ByUser)),
      composer_(new Composer(services.jobs)),
      panel_(new ChatPanel(services, session_, planner_, archive_, dialogue_)) {
    layOut();
    addCommands();
    followComposer();
    followTranscript();
    followDialogue();
    followReplier();
    followArchive();
    connect(history_, &HistoryPane::failed, notice_, &Notice::say);
    connect(panel_, &ChatPanel::failed, notice_, &Notice::say);
    connect(keeper_, &ModelKeeper::changed, this, &ChatPage::showState);
    connect(keeper_, &ModelKeeper::recovered, this, [this] {
        if (lastAsked_) ask(lastAsked_);
    });
    transcript_->showChat(dialogue_.chat());
    showState();
}

void ChatPage::shutDown() {
    dialogue_.close();
    removeEventFilter(keeper_);
}

void ChatPage::layOut() {
    auto* bottom = new QWidget;
    bottom->setMaximumWidth(Transcript::columnWidth);
    QVBoxLayout* stack = makeColumn(bottom, 0, 8);
    for (QWidget* part : std::initializer_list<QWidget*>{
             new ModelAdvice(services_.jobs, services_.workspace, dialogue_), keeper_->engineNotice(),
             keeper_->failureNotice(), storeNotice_, notice_, composer_}) {
        stack->addWidget(part);
    }
    QHBoxLayout* centred = makeRow(nullptr, 0, 0);
    centred->setContentsMargins(Transcript::sideMargin, 0, Transcript::sideMargin, 0);
    centred->addStretch();
    centred->addWidget(bottom, 1);
    centred->addStretch();

    QVBoxLayout* conversation = makeColumn(nullptr, 0, 8);
    conversation->addWidget(transcript_, 1);
    conversation->addLayout(centred);
    QHBoxLayout* row = makeRow(this, gap, 4);
    row->addWidget(history_);
    row->addLayout(conversation, 1);
    row->addWidget(panel_);
    setFocusProxy(composer_);
}

void ChatPage::addCommands() {
    connect(newChat_, &QAction::triggered, composer_, qOverload<>(&QWidget::setFocus));
    connect(stop_, &QAction::triggered, this, [this] { lastAsked_ = {}; });
    addAction(tr("A&ttach files…"), Qt::CTRL | Qt::SHIFT | Qt::Key_A, composer_, &Composer::chooseFiles);
    addActions(history_->commands());
    const auto addSwitch = [this](const QString& caption, const QKeySequence& key, QWidget* pane) {
        QAction* action = addAction(caption, key);
        action->setCheckable(true);
        action->setChecked(true);
        connect(action, &QAction::toggled, pane, &QWidget::setVisible);
        return action;
    };
    showsHistory_ = addSwitch(tr("Show the &history"), Qt::CTRL | Qt::Key_B, history_);
    addSwitch(tr("Show the &panel"), Qt::CTRL | Qt::SHIFT | Qt::Key_B, panel_);
    connect(history_, &HistoryPane::wanted, this, [this] { showsHistory_->setChecked(true); });
}

void ChatPage::followComposer() {
    connect(composer_, &Composer::stopRequested, stop_, &QAction::trigger);
    connect(composer_, &Composer::submitted, this, [this](const chats::Draft& draft) {
        ask([this, draft] {
            if (composer_->holds(draft)) dialogue_.send(draft);
        });
    });
    connect(composer_, &Composer::attachFailed, notice_, &Notice::say);
    connect(composer_, &Composer::modelsGiven, this,
            [this](const QStringList& paths) { services_.workspace.open(paths); });

    auto* thinking = new ThinkingSwitch(services_.jobs, services_.workspace, dialogue_, this);
    connect(thinking, &ThinkingSwitch::changed, this,
            [this, thinking] { composer_->showThinking(thinking->position()); });
    connect(composer_, &Composer::thinkingSwitched, thinking, &ThinkingSwitch::set);
}

void ChatPage::followTranscript() {
    connect(transcript_, &Transcript::triggered, this, &ChatPage::take);
    connect(transcript_, &Transcript::edited, this, [this](chats::Id message, const QString& text) {
        ask([this, message, text] { dialogue_.edit(message, text.toStdString()); });
    });
    connect(transcript_, &Transcript::branched, this,
            [this](chats::Id reply, int token, const runtime::Alternative& alternative) {
                ask([=, this] {
                    dialogue_.branch(reply, token, alternative);
                    transcript_->showOdds(dialogue_.chat()->header.leaf);
                });
            });
}

void ChatPage::followDialogue() {
    connect(&dialogue_, &Dialogue::opened, this, [this](chats::Id wanted) {
        lastAsked_ = {};
        showState();
        transcript_->showChat(dialogue_.chat(), wanted);
    });
    connect(&dialogue_, &Dialogue::messagesChanged, this, [this] {
        transcript_->refresh();
        showContext();
    });
}

void ChatPage::followReplier() {
    const Replier* replier = &dialogue_.replier();
    connect(replier, &Replier::stateChanged, this, &ChatPage::showState);
    connect(&session_, &ChatSession::cacheFilled, this, &ChatPage::showContext);
    connect(replier, &Replier::begun, this, [this](const Turn& turn) {
        if (turn.isFromComposer) composer_->remove(*turn.message);
        notice_->hide();
        if (!archive_.hasUnsaved()) storeNotice_->hide();
        if (turn.chat != dialogue_.chat()) return;
        transcript_->refresh();
        transcript_->scrollToEnd();
        composer_->setFocus();
    });
    connect(replier, &Replier::advanced, this, [this](const QString& status) {
        if (status.isEmpty()) lastAsked_ = {};
        transcript_->showLive(status);
    });
    connect(replier, &Replier::withdrawn, composer_, &Composer::restore);
    connect(replier, &Replier::refused, this, [this](const Failure& failure) {
        storeNotice_->say(tr("Nothing was sent, as the chat could not be stored. %1").arg(failure.text));
        storeNotice_->offer(tr("Go on without storing"), [this](const QString&) {
            if (!lastAsked_) return;
            dialogue_.replier().excuseStore();
            ask(lastAsked_);
        });
    });
}

void ChatPage::followArchive() {
    archive_.setDraftSource([this] { return composer_->draft(); });
    connect(composer_, &Composer::draftChanged, &archive_, &Archive::noteDraftChanged);
    connect(&archive_, &Archive::noticed, notice_, &Notice::say);
    connect(&archive_, &Archive::failed, notice_, &Notice::say);
    connect(&archive_, &Archive::recovered, storeNotice_, &QWidget::hide);
    connect(&archive_, &Archive::notSaved, this, [this](const QString& reason) {
        storeNotice_->say(
            tr("The latest messages are not stored, and will be lost when the window closes. %1")
                .arg(reason));
        storeNotice_->offer(tr("Store them now"), [this](const QString&) { archive_.flush(); });
    });
}

void ChatPage::showEvent(QShowEvent*) {
    if (std::exchange(hasDraft_, true)) return;
    archive_.request([](chats::Store& store) { return store.draft(); },
                     [this](const chats::Draft& draft) {
                         if (draft != chats::Draft()) composer_->restore(draft);
                     });
}

QSize ChatPage::minimumSizeHint() const {
    return QWidget::minimumSizeHint() - QSize(history_->isHidden() ? 0 : history_->minimumWidth(), 0);
}

void ChatPage::resizeEvent(QResizeEvent*) {
    constexpr int narrowestConversation = 520;
    const int panes = history_->minimumWidth() + (panel_->isHidden() ? 0 : panel_->minimumWidth());
    const bool narrow = width() < panes + narrowestConversation;
    if (std::exchange(isNarrow_, narrow) != narrow) showsHistory_->setChecked(!narrow);
}

void ChatPage::takeFiles(const QStringList& paths) {
    notice_->hide();
    composer_->attach(paths);
}

void ChatPage::ask(std::function<void()> action) {
    const bool wasIdle = !dialogue_.replier().chat();
    action();
    if (wasIdle) lastAsked_ = dialogue_.replier().chat() ? std::move(action) : nullptr;
}

void ChatPage::take(chats::Id message, MessageAction action) {
    using enum MessageAction;
    if (action == Earlier || action == Later) return dialogue_.showSibling(message, action == Later ? 1 : -1);
    if (action == Prompt) return (new PromptDialog(*dialogue_.chat(), message, this))->open();
    const chats::Id question = action == Answer ? message : dialogue_.chat()->at(message).parent;
    ask([=, this] {
        if (action != Continue) return dialogue_.answer(question);
        // If an attempt failed, what it made is now the last reply.
        dialogue_.continueReply(dialogue_.chat()->messages().contains(message)
                                    ? message
                                    : dialogue_.chat()->childrenOf(question).back());
    });
}

void ChatPage::showState() {
    const Replier& replier = dialogue_.replier();
    composer_->setMode(replier.canBegin() ? Composer::Mode::CanSend
                       : replier.chat()   ? Composer::Mode::CanStop
                                          : Composer::Mode::Waiting);
    stop_->setEnabled(replier.chat() != nullptr);
    transcript_->setLive(replier.reply());
    transcript_->allow(dialogue_.canChange(), replier.canBegin());
    showContext();
    placeholder_->showState(!keeper_->hasNoModel());
}

void ChatPage::showContext() {
    const chats::Conversation& chat = *dialogue_.chat();
    int used = session_.state() == ChatSession::State::Replying && !dialogue_.canChange()
                   ? session_.cachedTokens()
                   : 0;
    for (chats::Id id = chat.header.leaf; used == 0 && id != 0; id = chat.at(id).parent) {
        if (const chats::ReplyRecord& reply = chat.at(id).reply; reply.promptTokens > 0)
            used = reply.promptTokens + reply.tokens;
    }
    composer_->showContext(used, session_.contextLength());
}

}  // namespace qs::ui
