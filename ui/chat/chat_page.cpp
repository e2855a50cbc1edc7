#include "chat/chat_page.h"

#include <QAction>
#include <QLocale>
#include <QShowEvent>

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
      session_(services.jobs, this),
      planner_(services, session_, this),
      newChat_(addAction(tr("&New chat"), QKeySequence::New, this, &ChatPage::startOver)),
      stop_(addAction(tr("&Stop the reply"), Qt::Key_Escape, &session_, &ChatSession::stop)),
      transcript_(new Transcript),
      engineNotice_(new Notice(u"engineNotice"_qs, Notice::Dismissal::ByUser)),
      notice_(new Notice(u"chatNotice"_qs, Notice::Dismissal::Never)),
      composer_(new Composer(newChat_)),
      panel_(new ChatPanel(session_, planner_)) {
    layOut();
    followSession();
    followPlanner();
    connect(&workspace_, &Workspace::currentChanged, this, &ChatPage::changeModel);
    connect(panel_, &ChatPanel::formatChanged, this, &ChatPage::useModel);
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
    stack->addWidget(engineNotice_);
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
    on(&ChatSession::loaded, &ChatPage::showNotices);
    on(&ChatSession::loadFailed, [this](const Failure& failure) {
        resends_ = false;
        showFailure({failure.kind, tr("Chat is not available. %1").arg(failure.text)});
        if (failure.kind == Failure::Kind::Cancelled) {
            notice_->say(tr("Loading was cancelled."));
            notice_->offer(tr("Load the model"), [this](const QString&) { planner_.refit(); });
        } else if (failure.kind == Failure::Kind::Other && planner_.budget() &&
                   !planner_.budget()->estimated) {
            offerWaysOn(failure);
        }
    });
    on(&ChatSession::cacheFilled,
       [this](int tokens) { composer_->showContext(tokens, session_.contextLength()); });
    on(&ChatSession::turnStarted, [this](const QString& message) {
        unanswered_.clear();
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
        contextUsed_ = session_.cachedTokens();
        if (failure.kind == Failure::Kind::Gpu || failure.kind == Failure::Kind::OutOfMemory)
            showFailure(failure);
    });
    on(&ChatSession::turnWithdrawn, [this](const QString& message, const Failure& failure) {
        transcript_->removeLastTurn();
        composer_->restore(message);
        unanswered_ = message;
        if (failure.kind != Failure::Kind::Cancelled) showFailure(failure);
    });
}

void ChatPage::followPlanner() {
    connect(&planner_, &Planner::decided, this, [this](const runtime::ContextOptions& options) {
        // The notice already says why this file cannot run, and no setting changes that.
        if (decided_ && planner_.budget() && planner_.budget()->estimated) return showState();
        decided_ = options;
        useModel();
        showState();
    });
    connect(&planner_, &Planner::refused, this, [this](const QString& reason) {
        resends_ = false;
        showState();
        if (session_.state() != ChatSession::State::Unloaded) return;
        notice_->say(tr("The model was not loaded. %1").arg(reason));
        notice_->offer(tr("Check again"), [this](const QString&) { planner_.refit(); });
    });
}

void ChatPage::showEvent(QShowEvent* event) {
    QWidget::showEvent(event);
    planner_.watch().setWatched(true);
    if (event->spontaneous()) return;
    planner_.watch().refresh();
    if (session_.state() == ChatSession::State::Unloaded) planner_.refit();
    showState();
}

void ChatPage::hideEvent(QHideEvent*) {
    planner_.watch().setWatched(false);
}

void ChatPage::changeModel() {
    decided_.reset();
    resends_ = false;
    notice_->hide();
    engineNotice_->hide();
    panel_->resetFormat();
    planner_.setModel(workspace_.current());
    session_.use(nullptr, {});
    if (isVisible()) planner_.refit();
    showState();
}

void ChatPage::useModel() {
    if (decided_) session_.use(workspace_.current(), panel_->loadSettings(*decided_));
}

void ChatPage::startOver() {
    session_.clear();
    transcript_->clear();
    contextUsed_ = 0;
    resends_ = false;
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
    if (state == Ready && !planner_.isDeciding() && std::exchange(resends_, false) &&
        !unanswered_.isEmpty()) {
        // Not from inside the session's own signal.
        QTimer::singleShot(0, this, [this, message = unanswered_] { composer_->resubmit(message); });
    }
    if (state == Unloaded && !planner_.isDeciding()) {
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
    } else if (failure.kind == Failure::Kind::Gpu || failure.kind == Failure::Kind::OutOfMemory) {
        offerWaysOn(failure);
    }
}

void ChatPage::offerWaysOn(const Failure& failure) {
    const auto offer = [this](const QString& caption, auto change) {
        notice_->offer(caption, [this, change](const QString&) {
            resends_ = true;
            change();
            planner_.refit();
            showState();
        });
    };
    offer(tr("Try again"), [] {});
    const runtime::ContextOptions failed = session_.settings().context;
    if (failure.kind == Failure::Kind::Gpu) {
        const int fewer = failed.gpuLayers.value_or(0) * 3 / 4;
        if (fewer > 0) offer(tr("Use fewer layers"), [this, fewer] { planner_.chooseLayers(fewer); });
        offer(tr("Use the CPU"), [this] { planner_.chooseDevice(std::nullopt); });
    } else if (failure.kind == Failure::Kind::OutOfMemory && failed.length > 1) {
        offer(tr("Halve the context"),
              [this, shorter = failed.length / 2] { planner_.chooseLength(shorter); });
    }
}

void ChatPage::showNotices() {
    const QStringList notices = toList(session_.running()->setup.notices);
    if (notices.isEmpty()) return engineNotice_->hide();
    engineNotice_->say(notices.join(u'\n'));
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
